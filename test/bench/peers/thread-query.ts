/** The variables of the product's own query, turned to another issue whose one comment is a gate's. */
export const variablesFor = (captured, ids) => ({
  ...captured.variables,
  repository: ids.repository,
  item: ids.issue,
  gates: [ids.comment],
});

/** Who ticked, by the answer to that query. */
export function tickerIn(data) {
  const [latest] = data.gates[0].userContentEdits.nodes;
  return latest.diff.includes("[x]") ? latest.editor.login : null;
}
