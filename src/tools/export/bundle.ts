import { join } from 'node:path'
import { Zip, ZipDeflate } from 'fflate'
import { plural } from '../../trace/text.ts'
import { shownPath, writeOut } from '../out-file.ts'
import type { Handler } from '../tool.ts'
import { gather } from './bundle/evidence.ts'
import { filesOf } from './bundle/files.ts'
import type { params } from './tool.ts'

function zipParts(files: [name: string, parts: Buffer[]][]): Uint8Array[] {
  const packed: Uint8Array[] = []
  const zip = new Zip((error, part) => {
    if (error) throw error
    packed.push(part)
  })
  for (const [name, parts] of files) {
    const entry = new ZipDeflate(name)
    zip.add(entry)
    for (const [index, part] of parts.entries()) entry.push(part, index === parts.length - 1)
  }
  zip.end()
  return packed
}

const exportBundle: Handler<typeof params> = async (args, context) => {
  const evidence = await gather(args, context)
  const { run, spec, test, ref, entries } = evidence
  const files = Object.entries(filesOf(evidence))
  const name = [run.runId, test?.failure ?? test?.id ?? spec?.failure].filter(Boolean).join('-')
  const out = args.out ?? join(context.store.dir, 'exports', name)
  const isZip = /\.zip$/i.test(out)
  if (isZip) writeOut(context, out, name, zipParts(files))
  else for (const [file, parts] of files) writeOut(context, join(out, file), file, parts)

  const names = files.map(([file]) => file)
  const requests = entries.filter(({ request }) => request).length
  return {
    parts: [
      `Wrote the bundle for ${ref} to ${shownPath(context, out)}: ${plural(entries.length, 'event')}, ${plural(requests, 'request')}, redacted.`,
      `files  ${names.join(' ')}${isZip ? '' : ' (--out NAME.zip makes one file)'}`,
    ],
    json: { runId: run.runId, target: ref, file: out, files: names, events: entries.length, requests },
  }
}
export default exportBundle
