import { ConnectionLost } from '../platform/rpc.ts'
import { UserError } from '../platform/errors.ts'
import type { Host } from '../tools/host.ts'
import { findTool } from '../tools/index.ts'
import type { Answer, Call, CallHooks } from '../tools/pipeline.ts'
import { findDaemon, startDaemon } from './connect.ts'

/** Takes a call to the project's host: the daemon's, or one in this process. */
export class Client {
  #host?: Host

  /** Without `daemon` none is started, and only `stop` reaches one. `lasting` says that more calls may follow. */
  constructor(
    readonly root: string,
    readonly options: { daemon: boolean; lasting: boolean },
  ) {}

  async call(call: Call, hooks: CallHooks): Promise<Answer> {
    const stops = call.tool === 'project' && call.args.action === 'stop'
    let daemon = this.options.daemon || stops ? await findDaemon(this.root, hooks, stops) : undefined
    if (!daemon && this.options.daemon && findTool(call.tool).needsDaemon?.(call.args as never)) {
      daemon = await startDaemon(this.root, hooks)
    }
    if (stops && daemon) await this.close()
    if (!daemon) {
      // A call that the daemon answers loads none of this.
      const [{ Host }, { execute }] = await Promise.all([import('../tools/host.ts'), import('../tools/pipeline.ts')])
      if (!this.#host || this.#host.closing.aborted) this.#host = new Host(this.root, this.options.lasting)
      return execute(this.#host, call, hooks)
    }

    const cancel = () => daemon.notify('cancel')
    hooks.signal.addEventListener('abort', cancel)
    try {
      const answering = daemon.call('call', call)
      if (hooks.signal.aborted) cancel()
      const { stopping, ...answer } = await answering
      if (stopping && stops) await daemon.closed
      return answer
    } catch (error) {
      if (!(error instanceof ConnectionLost)) throw error
      throw new UserError(
        'The daemon ended during this call. What it had recorded is kept: see `results`, or try again.',
      )
    } finally {
      hooks.signal.removeEventListener('abort', cancel)
      daemon.socket.destroy()
    }
  }

  async close(): Promise<void> {
    await this.#host?.close()
  }
}
