import { packRun } from '../../store/archive/pack.ts'
import { resolveRun } from '../../store/target.ts'
import { writeOut } from '../out-file.ts'
import type { Handler } from '../tool.ts'
import type { params } from './tool.ts'

const exportArchive: Handler<typeof params> = ({ target, out, screenshots = false }, context) => {
  const run = resolveRun(context.store, target)
  const { bytes: archive, screenshotsLeftOut } = packRun(context.store, run, screenshots)
  const name = `${run.shard ? `shard-${run.shard.index}-of-${run.shard.total}` : run.runId}.cyscope.zip`
  const { file, bytes, shown } = writeOut(context, out, name, archive)
  const why = screenshots ? 'their files are gone' : 'pixels cannot be redacted; --screenshots adds them'
  return {
    parts: [
      `Wrote run ${run.runId} to ${shown}. \`import\` opens it anywhere.`,
      run.state === 'running' && 'The run has not ended, so this is a part of it.',
      screenshotsLeftOut > 0 && `Screenshots left out: ${screenshotsLeftOut} (${why}).`,
    ],
    json: { runId: run.runId, file, bytes, screenshotsLeftOut },
  }
}
export default exportArchive
