const realSetTimeout = globalThis.setTimeout.bind(globalThis);
const MOST_EVENTS = 5000;

/** Nothing in a run does real I/O, so a real timer fires only once every promise that can move has moved. */
const idle = () => new Promise((resolve) => realSetTimeout(resolve, 0));

export class Restless extends Error {}

/** The one queue of everything that is to happen. Events run one at a time, by time and then by age. */
export class Clock {
  now = Date.UTC(2030, 0, 1);
  #queue = [];
  #eventsRun = 0;

  at(time, run) {
    const event = { time: Math.max(Math.ceil(time), this.now), run };
    this.#queue.splice(this.#queue.findLastIndex((other) => other.time <= event.time) + 1, 0, event);
    return event;
  }

  cancel(event) {
    const index = this.#queue.indexOf(event);
    if (index >= 0) this.#queue.splice(index, 1);
  }

  sleep(ms) {
    return new Promise((resolve) => this.at(this.now + ms, resolve));
  }

  /** Lets `ms` pass, or less if `isDone` comes true. */
  async advance(ms, isDone = () => false) {
    const until = this.now + ms;
    for (await idle(); !isDone(); await idle()) {
      if (!(this.#queue[0]?.time <= until)) {
        this.now = until;
        return;
      }
      if (++this.#eventsRun > MOST_EVENTS) throw new Restless(`Still busy after ${MOST_EVENTS} events.`);
      const { time, run } = this.#queue.shift();
      this.now = time;
      run();
    }
  }
}
