import { expect, test } from "vitest";
import { faultOfPatterns, pathFilter } from "../../../src/rules/text/path-filter.ts";

test.each([
  ["*", ["README.md", ".env", "docs/a.md"], []],
  ["*.jsx?", ["page.js", "page.jsx"], ["page.jsxx", "src/page.js"]],
  ["**.sql", ["a.sql", "db/old/a.sql", ".hidden/.a.sql"], ["a.sql.txt", "a-sql"]],
  ["db/*", ["db/a", "db/old/a"], ["app/db/a", "DB/a"]],
  ["migrations", ["migrations", "migrations/old/a"], ["migrations.md", "x/migrations/a"]],
  ["*/db/**/*", ["x/db", "x/db/a"], ["db/a"]],
  ["db/**", ["db", "db/a", "db/.keep", "db/old/a", "db/two\nlines", "db/é 😀"], ["dbs/a"]],
  ["db/**/*.sql", ["db/a.sql", "db/x/y/a.sql"], ["dba.sql"]],
  ["vendor/lib/src/**", ["vendor", "vendor/lib", "vendor/lib/src"], ["vendor/li", "vendor/lib/a", "vendor/a", "lib"]],
  ["vendor/\\*/*.c", ["vendor", "vendor/*"], ["vendor/lib"]],
  ["db/**/old/*.sql", ["db"], ["db/README.md"]],
  ["**/*.sql", ["a.sql", "submodule/", "a/submodule/"], ["README.md"]],
  ["vendor/*/src/**", ["vendor/", "vendor/lib/", "vendor/lib/src/"], ["vendor/lib", "vendor/lib/docs/", "lib/"]],
  ["db/**.sql", ["db/", "db/a/submodule/"], ["db/a/README.md", "submodule/"]],
  ["*.md", [], ["submodule/"]],
  ["**/db/**", ["db/a", "x/y/db/a"], ["xdb/a"]],
  ["**/*src/**", ["my-src/a", "x/src/a"], ["srcs/a"]],
  ["db/v?.sql", ["db/v.sql", "db/v1.sql"], ["db/v12.sql"]],
  ["app/[id]/gtk+/**", ["app/[id]/gtk+/a", "app/i/gtk/a"], ["app/id/gtk/a"]],
  ["db/v?/**", ["db/v/a", "db/v1/a"], ["db/v12/a"]],
  [".*rc", [".npmrc"], ["src"]],
  ["**/.*", [".env", "a/.env"], ["a/env"]],
  ["My Docs/**", ["My Docs/a"], ["My/a"]],
  ["v[0-9]+/api", ["v1/api", "v12/api"], ["v/api", "vx/api"]],
  ["app/(auth)/$id\\|😀.ts", ["app/(auth)/$id|😀.ts"], ["app/auth/$id"]],
  ["app/\\[id\\]/c\\+\\+", ["app/[id]/c++"], ["app/i/c"]],
])("%s fits the files and folders that it names", (pattern, fitting, others) => {
  expect(faultOfPatterns([pattern])).toBeNull();
  expect([...fitting, ...others].filter(pathFilter([pattern]))).toEqual(fitting);
});

test("the last pattern that fits decides", () => {
  const filter = pathFilter(["db/**", "!**/*.md", "db/POLICY.md"]);
  expect(["db/a.sql", "db/a.md", "db/POLICY.md", "a.sql"].filter(filter)).toEqual(["db/a.sql", "db/POLICY.md"]);
});

test("a submodule is left out only by its own name, or with all that is in it", () => {
  const filter = pathFilter(["**", "!docs/**", "!a", "!b/*", "!c/**", "!**/*.js"]);
  expect(["docs/theme/", "a/", "b/lib", "b/lib/", "c/", "three.js/"].filter(filter)).toEqual([
    "b/lib/",
    "c/",
    "three.js/",
  ]);
});

test.each(["/db/**", "./db/**", "db/", "", "!", "**/*.{sql,rb}", "db/[", "db/*?", "[z-a]", "db\\", "db\\old\\**"])(
  "%j is refused, since it would quietly match nothing",
  (pattern) => expect(faultOfPatterns(["src/**", pattern])).toContain(`${pattern}: `),
);

test("patterns that only leave files out are refused", () => {
  expect([faultOfPatterns(["!docs/**"]), faultOfPatterns(["**", "!docs/**", "!.*"])]).toEqual([
    expect.any(String),
    null,
  ]);
});

test.each([
  "db/**/!(*.md)",
  "*.sql,*.md",
  "migrations, db",
  "!(docs)/**",
  "@(a|b)/**",
  "db/*(a)",
  "db/a+(b)",
  "db/a?(b)",
  "(a|b)/**",
  "^db/",
  "db/.+",
  ".*\\.sql",
  "db/?.sql",
  "db/...",
  "a//b",
  ":!db",
  "a/**,b/**",
  "db ",
  "db/.*",
  ".*.sql",
  "db/** api/**",
  "db/**;api/**",
  "db @acme/database",
  "db\napi",
  "'db/**'",
  "- db/**",
  "glob:db/**",
])("%j is another dialect's, and is refused", (pattern) =>
  expect(faultOfPatterns(["src/**", pattern])).toContain(`${pattern}: `),
);

test("an excluding pattern is not widened", () => {
  const filter = pathFilter(["**", "!docs", "!vendor/**"]);
  expect(["docs", "docs/a", "vendor", "vendor/a"].filter(filter)).toEqual(["docs/a", "vendor"]);
  expect(pathFilter(["**", "!v?.md"])("v1.md")).toBe(true);
  expect(pathFilter(["vendor/**", "!vendor/lib/docs/**"])("vendor/lib")).toBe(true);
});
