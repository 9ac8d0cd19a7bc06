import { readFileSync, statSync } from 'node:fs'
import { basename } from 'node:path'
import { UserError } from '../../platform/errors.ts'
import { insideProject } from '../../platform/paths.ts'
import { resolveTarget } from '../../store/target.ts'
import { screenshotIfLive } from '../do/refresh.ts'
import { shownPath, writeOut } from '../out-file.ts'
import type { Reply } from '../reply.ts'
import type { ArgsOf, Context, Handler } from '../tool.ts'
import { fitForModel, pngSize } from './image.ts'
import { findSaved, listing, oneSaved, savedFor } from './saved.ts'
import type { params } from './tool.ts'

const MAX_FILE_BYTES = 100 * 2 ** 20

interface Shot {
  png: Buffer
  /** Where it lies. */
  file: string
  /** What it shows. */
  caption?: string
}

/** Over MCP the image itself, and on the command line its file. */
async function present(
  { png, file, caption }: Shot,
  { out, part }: ArgsOf<typeof params>,
  context: Context,
): Promise<Reply> {
  const { width, height } = pngSize(png)
  const path = out ? writeOut(context, out, basename(file), png).file : file
  const fitted = context.via === 'mcp' ? await fitForModel(png, part) : undefined
  const parts = fitted && fitted.parts > 1 ? `, part ${part ?? 1} of ${fitted.parts} (--part N for another)` : ''
  return {
    parts: [
      `screenshot ${width}×${height}${parts}`,
      { data: [caption, shownPath(context, path)].filter(Boolean).join('\n') },
    ],
    json: { file: path, width, height },
    images: fitted && [{ base64: fitted.png.toString('base64'), mimeType: 'image/png' }],
  }
}

const handler: Handler<typeof params> = async (args, context) => {
  const { target, name } = args
  // Clients are told that this tool changes nothing, and may call it without asking.
  if (args.out && context.via === 'mcp') throw new UserError('--out is for the command line. Call again without it.')
  if (args.list) {
    const saved = await findSaved(context, target, name)
    const none = name ? 'No saved screenshot has that name.' : 'No screenshot was saved.'
    const parts = [`${saved.length} saved`, { data: listing(saved) }, 'more   screenshot --name PATH']
    return { parts: saved.length ? parts : [none], json: { screenshots: saved } }
  }
  const now = !name && (await screenshotIfLive(context.host, resolveTarget(context.store, args).run))
  if (now) return present(now, args, context)
  const { path, test } = name ? await oneSaved(context, target, name) : savedFor(resolveTarget(context.store, args))
  const file = insideProject(context.root, path)
  const stats = statSync(file, { throwIfNoEntry: false })
  if (!stats?.isFile()) throw new UserError('That screenshot was pruned or deleted. Run the test again.', path)
  if (stats.size > MAX_FILE_BYTES) throw new UserError('That screenshot is larger than 100 MB.', path)
  return present({ png: readFileSync(file), file, caption: test }, args, context)
}
export default handler
