export { configure } from "./config/config.ts";
export { Directory } from "./directory/directory.ts";
export { app as default } from "./http/app.ts";
export { WorkItem } from "./work-item/work-item.ts";
