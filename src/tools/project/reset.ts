import { forget } from '../../explore/memory.ts'
import type { Reply } from '../reply.ts'
import type { Context } from '../tool.ts'

export function reset({ store }: Context): Reply {
  const origins = forget(store)
  const said =
    origins.length > 0
      ? `Forgot the findings, selectors, timings and login of ${origins.join(', ')}.`
      : 'Nothing was remembered.'
  return { parts: [said], json: { forgotten: origins } }
}
