import { readFileSync, statSync } from 'node:fs'
import { basename } from 'node:path'
import { UserError } from '../../platform/errors.ts'
import { insideProject } from '../../platform/paths.ts'
import { isCutShort, resolveTarget, traceOf, type Target } from '../../store/target.ts'
import { fullTitle } from '../../trace/run.ts'
import { screenshotIfLive } from '../do/refresh.ts'
import { shownPath, writeOut } from '../out-file.ts'
import type { Reply } from '../reply.ts'
import type { ArgsOf, Context, Handler } from '../tool.ts'
import { fitForModel, pngSize } from './image.ts'
import { findSaved, listing, oneSaved, savedFor, type Saved } from './saved.ts'
import type { params } from './tool.ts'

const MAX_FILE_BYTES = 100 * 2 ** 20

interface Shot {
  png: Buffer
  /** Where it lies when `isSaved`, and else a name for it. */
  file: string
  isSaved?: boolean
  /** Set when it was drawn from a stored page: of which step. */
  origin?: string
  /** What it shows. */
  caption?: string
}

/** Over MCP the image itself, and on the command line its file. */
async function present(
  { png, file, isSaved, origin, caption }: Shot,
  { out, part }: ArgsOf<typeof params>,
  context: Context,
): Promise<Reply> {
  const { width, height } = pngSize(png)
  const mustWrite = out || (!isSaved && context.via === 'cli')
  const path = mustWrite ? writeOut(context, out, basename(file), png).file : isSaved ? file : undefined
  const fitted = context.via === 'mcp' ? await fitForModel(png, part) : undefined
  const parts = fitted && fitted.parts > 1 ? `, part ${part ?? 1} of ${fitted.parts} (--part N for another)` : ''
  return {
    parts: [
      `screenshot ${width}×${height}${parts}${origin ? ` · ${origin}` : ''}`,
      { data: [caption, path && shownPath(context, path)].filter(Boolean).join('\n') },
    ],
    json: { file: path, width, height, drawn: !!origin },
    images: fitted && [{ base64: fitted.png.toString('base64'), mimeType: 'image/png' }],
  }
}

function readSaved({ root }: Context, { path, test }: Saved): Shot {
  const file = insideProject(root, path)
  const stats = statSync(file, { throwIfNoEntry: false })
  if (!stats?.isFile()) throw new UserError('That screenshot was pruned or deleted. Run the test again.', path)
  if (stats.size > MAX_FILE_BYTES) throw new UserError('That screenshot is larger than 100 MB.', path)
  return { png: readFileSync(file), file, isSaved: true, caption: test }
}

async function drawnShot(context: Context, target: Target, step: number | undefined): Promise<Shot> {
  const [{ momentOf }, { drawStep }] = await Promise.all([import('../dom/moment.ts'), import('./draw.ts')])
  const { run, test, ref } = target
  const moment = momentOf(traceOf(context.store, target), ref, step)
  return {
    png: await drawStep(context, target, moment),
    file: `${[run.runId, test?.id, 'step', moment.step].filter((part) => part !== undefined).join('-')}.png`,
    origin: `${ref} after step ${moment.step} of ${moment.lastStep}, drawn from the stored page${isCutShort(moment.events) ? ', whose trace was cut short' : ''}`,
    caption: test && fullTitle(test),
  }
}

/** Real pixels where there are any, unless a step is named. */
async function shotOf(context: Context, args: ArgsOf<typeof params>): Promise<Shot> {
  const target = resolveTarget(context.store, args)
  if (args.step !== undefined) return drawnShot(context, target, args.step)
  const saved = savedFor(context, target)
  if (saved) return readSaved(context, saved)
  return (await screenshotIfLive(context.host, target.run)) ?? drawnShot(context, target, undefined)
}

const handler: Handler<typeof params> = async (args, context) => {
  const { target, name } = args
  // Clients are told that this tool changes nothing, and may call it without asking.
  if (args.out && context.via === 'mcp') throw new UserError('--out is for the command line. Call again without it.')
  if (args.step !== undefined && (name || args.list))
    throw new UserError('--step draws a stored page, so leave out --name and --list.')
  if (args.list) {
    const saved = await findSaved(context, target, name)
    const none = name ? 'No saved screenshot has that name.' : 'No screenshot was saved.'
    const parts = [`${saved.length} saved`, { data: listing(saved) }, 'more   screenshot --name PATH']
    return { parts: saved.length ? parts : [none], json: { screenshots: saved } }
  }
  const shot = name ? readSaved(context, await oneSaved(context, target, name)) : await shotOf(context, args)
  return present(shot, args, context)
}
export default handler
