// One of the browser's devices, with its error scopes.
//
// The layer puts a scope around each call, and a scope costs several times as much as making a bind
// group. So a scope reaches the browser only once a call needs it. Calls that can be repeated with no
// effect share one, the *batch*, and only if that catches an error is each made again in its own.

type Verdict = Promise<GPUError | null>;

interface Scope {
  filter: GPUErrorFilter;
  /** Of its call in a batch, or of an exception. */
  earlier?: Verdict;
  /** The browser has it. */
  open: boolean;
}

interface Batch {
  calls: (() => object)[];
  verdicts: Promise<(GPUError | null)[]>;
  close(): void;
}

/** Those with scopes that the browser has yet to see. */
const behind: Connection[] = [];

/** Goes before any call that can raise an error. */
export function openScopes(): void {
  while (behind.length) behind.pop()!.catchUp();
}

/** Makes an exception a validation error, and returns what C takes for failure. */
export function reportException(connection: Connection | undefined, exception: unknown): number {
  if (connection) connection.report(new GPUValidationError(`${exception}`));
  else console.error(exception);
  return 0;
}

export class Connection {
  readonly device: GPUDevice;
  readonly adapter: GPUAdapter;
  onUncaptured?: (error: GPUError) => void;
  lostFuture = 0;
  destroyed = false;
  released = false;
  readonly #scopes: Scope[] = [];
  #batch?: Batch;
  /** Shared until the next submission. */
  #workDone?: Promise<void>;

  constructor(device: GPUDevice, adapter: GPUAdapter) {
    this.device = device;
    this.adapter = adapter;
    device.addEventListener('uncapturederror', (event) => this.onUncaptured?.(event.error));
  }

  push(filter: GPUErrorFilter): void {
    this.#scopes.push({filter, open: false});
    this.#fallBehind();
  }

  #fallBehind(): void {
    if (!behind.includes(this)) behind.push(this);
  }

  catchUp(): void {
    const scopes = this.#scopes;
    for (let i = scopes.findLastIndex(({open}) => open) + 1; i < scopes.length; i++) {
      // The next would catch all that this one could.
      if (scopes[i].filter === scopes[i + 1]?.filter) continue;
      scopes[i].open = true;
      this.device.pushErrorScope(scopes[i].filter);
    }
  }

  /** Nothing if there is no scope. The promise may be rejected if the device is lost. */
  pop(): Verdict | undefined {
    const scope = this.#scopes.pop();
    if (!scope) return undefined;
    if (!scope.open) return scope.earlier ?? Promise.resolve(null);
    if (this.#scopes.at(-1)?.open === false) this.#fallBehind();
    const own = this.device.popErrorScope();
    return scope.earlier ? Promise.all([scope.earlier, own]).then(([a, b]) => a ?? b) : own;
  }

  report(error: GPUError): void {
    const scope = this.#scopes.findLast(({filter}) => filter === 'validation');
    if (scope) scope.earlier ??= Promise.resolve(error);
    else queueMicrotask(() => this.onUncaptured?.(error));
  }

  callRepeatable(call: () => object): object {
    const [scope] = this.#scopes;
    if (this.#scopes.length !== 1 || scope.open || scope.earlier || scope.filter !== 'validation') {
      openScopes();
      return call();
    }
    const batch = (this.#batch ??= this.#openBatch());
    const result = call();
    const index = batch.calls.push(call) - 1;
    scope.earlier = batch.verdicts.then((verdicts) => verdicts[index] ?? null);
    return result;
  }

  /** A batch lies beneath all other scopes, so it would take the error of work that has none. */
  beforeSubmit(): void {
    this.#workDone = undefined;
    if (!this.#scopes.length) this.#batch?.close();
  }

  /** Writes do not count as work: whatever reads them is a submission or a map. */
  workDone(): Promise<void> {
    return (this.#workDone ??= this.device.queue.onSubmittedWorkDone().catch(async (error) => {
      await this.device.lost;
      throw error;
    }));
  }

  #openBatch(): Batch {
    const {promise, resolve} = Promise.withResolvers<GPUError | null>();
    const calls: (() => object)[] = [];
    const close = (): void => {
      if (this.#batch !== batch) return;
      this.#batch = undefined;
      // A program may have left scopes open above it. What they have caught so far is set aside.
      for (const scope of this.#scopes.filter(({open}) => open).reverse()) {
        scope.open = false;
        const both = Promise.all([scope.earlier, this.device.popErrorScope()]);
        scope.earlier = both.then(([a, b]) => a ?? b);
        this.#fallBehind();
      }
      resolve(this.device.popErrorScope());
    };
    const batch = {
      calls,
      close,
      verdicts: promise.then((error) => (error ? this.#blame(calls, error) : [])),
    };
    this.device.pushErrorScope('validation');
    queueMicrotask(close);
    return batch;
  }

  async #blame(calls: (() => object)[], error: GPUError): Promise<(GPUError | null)[]> {
    if (this.released) return [];
    const verdicts = await Promise.all(
      calls.map((call) => {
        this.device.pushErrorScope('validation');
        call();
        return this.device.popErrorScope();
      }),
    );
    if (!verdicts.some(Boolean)) this.onUncaptured?.(error);
    return verdicts;
  }
}
