/** Wakes whoever waits for the object's state to change. */
export class Signal {
  readonly #waiters = new Set<() => void>();

  notify(): void {
    for (const wake of this.#waiters) wake();
  }

  /** Done at the next change, or after `ms`. Cancel it when it is no longer needed: a timer keeps the object awake. */
  wait(ms: number): { done: Promise<"changed" | "timeout">; cancel: () => void } {
    let cancel = () => {};
    const done = new Promise<"changed" | "timeout">((resolve) => {
      const end = (how: "changed" | "timeout") => {
        clearTimeout(timer);
        this.#waiters.delete(cancel);
        resolve(how);
      };
      const timer = setTimeout(() => end("timeout"), Math.min(ms, 2 ** 31 - 1));
      cancel = () => end("changed");
      this.#waiters.add(cancel);
    });
    return { done, cancel };
  }

  /** Holds until `ready`, for `ms` at most. */
  async until(ready: () => boolean, ms: number): Promise<void> {
    const end = Date.now() + ms;
    while (Date.now() < end && !ready()) {
      if ((await this.wait(end - Date.now()).done) === "timeout") return;
    }
  }
}
