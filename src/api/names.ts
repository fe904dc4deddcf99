import * as z from "zod";

const shaped = (pattern: RegExp, shape: string): z.ZodString => z.string().trim().regex(pattern, `expected ${shape}`);

export const oneLine = (longest: number): z.ZodString =>
  z
    .string()
    .trim()
    .min(1)
    .max(longest)
    .regex(/^[^\r\n]*$/, "expected one line");

export const Name = z
  .string()
  .regex(/^[a-z0-9][a-z0-9-]{0,62}$/, "expected up to 63 of a-z, 0-9 and -, not starting with -");
export const Login = shaped(/^@?[A-Za-z0-9][\w-]{0,99}(\[bot\])?$/, "a GitHub login");
export const Team = shaped(/^@?[A-Za-z0-9][\w-]{0,99}\/\w[\w.-]{0,99}$/, "org/team");
export const LoginOrTeam = shaped(
  /^@?[A-Za-z0-9][\w-]{0,99}(\[bot\]|\/\w[\w.-]{0,99})?$/,
  "a GitHub login or org/team",
);
export const Owner = shaped(/^@?[A-Za-z0-9][\w-]{0,99}$/, "a GitHub user or organization");
export const Repo = shaped(/^(?!\.\.?$)[\w.-]{1,100}$/, "a repository name");
export const RepositoryPattern = shaped(/^@?[A-Za-z0-9][\w-]{0,99}\/(\*|[\w.-]{1,100})$/, "owner/repo or owner/*");
export const SlackChannel = shaped(/^[CGD][A-Z0-9]{1,30}$/, "a Slack channel id such as C0123ABCD, not its name");
export const SlackMember = shaped(/^[UW][A-Z0-9]{1,30}$/, "a Slack member id such as U0123ABCD");
export const SlackTs = shaped(/^\d{1,12}\.\d{1,9}$/, "a Slack timestamp such as 1712345678.000100");
export const HttpUrl = z.url({ protocol: /^https?$/, error: "expected an http(s) address" }).max(2000);
export const CallerName = shaped(/^[A-Za-z0-9][\w.-]{0,62}$/, "up to 63 of letters, digits and ._-").refine(
  (name) => !["actions", "api-token"].includes(name.toLowerCase()),
  "`actions` and `api-token` stand for other callers",
);
