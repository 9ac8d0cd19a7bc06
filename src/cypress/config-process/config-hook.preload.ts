// Cypress passes NODE_OPTIONS on to the process in which it loads the config. Anywhere else this does nothing.
import Module from 'node:module'
import { isMainThread } from 'node:worker_threads'
import { requireFlag, ROUTER_VARIABLE, WORKER_MARK, WORKER_VARIABLE } from './protocol.ts'
import { Router } from './router.ts'
import { hookWorker } from './worker-hooks.ts'

const { env } = process
if (isMainThread && env[ROUTER_VARIABLE] && /require_async_child/.test(process.argv[1] ?? '') && process.send) {
  if (env[WORKER_VARIABLE]) {
    delete env[WORKER_VARIABLE]
    delete env[ROUTER_VARIABLE]
    env.NODE_OPTIONS = env.NODE_OPTIONS?.replace(requireFlag(__filename), '').trim()
    Reflect.set(process, WORKER_MARK, true)
    hookWorker()
  } else {
    const { address, bundleDir } = JSON.parse(env[ROUTER_VARIABLE])
    Module.runMain = () => {}
    void new Router(address, bundleDir)
  }
}
