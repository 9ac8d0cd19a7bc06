import { Host } from '../tools/host.ts'
import { execute, type Answer, type Call, type CallHooks } from '../tools/pipeline.ts'

/** Takes a call to the project's host. */
export class Client {
  readonly #host: Host

  constructor(
    readonly root: string,
    options: { daemon: boolean; lasting: boolean },
  ) {
    this.#host = new Host(root, options.lasting)
  }

  call(call: Call, hooks: CallHooks): Promise<Answer> {
    return execute(this.#host, call, hooks)
  }

  close(): Promise<void> {
    return this.#host.close()
  }
}
