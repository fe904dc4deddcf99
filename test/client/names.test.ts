import { expect, test } from "vitest";
import { itemPath, repositoryName } from "../../src/client/names.ts";

test.each([
  "acme/my.widgets#12",
  " @acme/my.widgets#12\r\n",
  "https://github.com/acme/my.widgets/issues/12",
  "https://github.com/acme/my.widgets/issues/12#issuecomment-5",
  "https://git.acme.example/acme/my.widgets/pull/12/files?w=1",
  "github.com/acme/my.widgets/pull/12/",
])("%j is an item", (item) => expect(itemPath(item)).toBe("/v1/repos/acme/my.widgets/items/12"));

test.each(["", "#12", "acme/widgets", "acme/widgets#0", "acme/widgets#12x", "acme/..#12", "a/b/c#12"])(
  "%j is not",
  (item) => expect(() => itemPath(item)).toThrow(/is not an item/),
);

test.each(["acme/widgets", "https://github.com/acme/widgets.git", "github.com/acme/widgets/"])(
  "%j is a repository",
  (name) => expect(repositoryName(name)).toBe("acme/widgets"),
);
