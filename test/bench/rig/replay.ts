// Lets the front Worker run without its objects, so that all the CPU of its process is its own. Runs in workerd.

/** With the variable REPLAY, objects answer from it. Without, their answers are noted, and `/__recording` gives them. */
export function replaying(app) {
  let recording;
  let replayed;
  /** The answers for the request being served; requests come one at a time. */
  let answers;

  const standingIn = (namespace, isReplay) => {
    const call = async (name, method, input) => {
      if (isReplay) return answers.shift();
      const answer = await namespace.getByName(name)[method](...input);
      answers.push(answer);
      return answer;
    };
    return {
      getByName: (name) =>
        new Proxy(
          {},
          {
            get:
              (_, method) =>
              (...input) =>
                call(name, method, input),
          },
        ),
    };
  };

  return {
    fetch(request, { REPLAY, WORK_ITEM, DIRECTORY, ...variables }, ctx) {
      if (request.url.endsWith("/__recording")) return Response.json({ answers: recording });
      if (request.url.endsWith("/__nothing")) return new Response("{}");
      replayed ??= { ...variables, WORK_ITEM: standingIn(WORK_ITEM, REPLAY), DIRECTORY: standingIn(DIRECTORY, REPLAY) };
      answers = REPLAY ? [...REPLAY] : [];
      recording = answers;
      return app.fetch(request, replayed, ctx);
    },
  };
}
