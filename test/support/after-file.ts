// Test files share their modules, so a hook in scene.ts would run for the first file alone. This one runs for each.
import { afterAll } from "vitest";

afterAll(() => globalThis.stage?.stop());
