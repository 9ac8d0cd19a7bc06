import { PageRecorder } from '../page-recorder.ts'
import { AGENT_KEY, type Agent, type AgentAnswer } from './api.ts'
import { createPageApi } from './page-api.ts'
import { Timers } from './timers.ts'

function createAgent(): Agent {
  const { stringify } = JSON
  const documentId = `${performance.timeOrigin}:${crypto.getRandomValues(new Uint32Array(1))}`
  const secrets: AgentAnswer['secrets'] = []
  const recorder = new PageRecorder({ onSecret: (value, kind) => secrets.push([value, kind]) })
  const timers = new Timers()
  let captures = 0
  let wantsCapture = false
  const { api, target } = createPageApi(documentId, recorder, timers, () => (wantsCapture = true))

  function capture(hostHas: string) {
    wantsCapture = false
    // The host last saw another tab or document, or an answer was lost.
    if (hostHas !== `${documentId}/${captures}`) recorder.reset()
    const dom = recorder.capture(document)
    return dom && { dom, version: `${documentId}/${++captures}` }
  }

  return {
    target,
    idOf: (element) => recorder.idOf(element),
    watchTimers: () => timers.watchAlways(),
    async call(hostHas, method, args) {
      const value = await (api[method] as (...args: unknown[]) => unknown)(...args)
      const captured = wantsCapture ? capture(hostHas) : undefined
      return stringify({ value, documentId, captured, secrets: secrets.splice(0) } satisfies AgentAnswer)
    },
  }
}

const key = Symbol.for(AGENT_KEY)
if (!(key in window)) Object.defineProperty(window, key, { value: createAgent() })
