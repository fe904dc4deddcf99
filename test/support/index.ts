export { answerOnPage, SoftwarePasskey, signIn, signOnPage } from "../../src/sandbox/authenticator.ts";
export { buttonsOf, escapeText } from "../../src/sandbox/slack/messages.ts";
export { DAY, HOUR, MINUTE, SECOND } from "../../src/time.ts";
export { alice, bob, bot, carol, channels, dave, defaultConfig, sam, TEAM, walter } from "./cast.ts";
export { deviceOf } from "./device.ts";
export { scene } from "./scene.ts";
export { receiptKeys, secrets } from "./services.ts";
export { faults } from "./traffic.ts";
