import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { builtFile } from '../../../platform/paths.ts'
import { pack } from '../../../store/trace-file.ts'

/** Only the viewer's script runs, and nothing is fetched. The frame of a stored page inherits this. */
const policyFor = (script: string) =>
  [
    'default-src blob: data:',
    "style-src blob: data: 'unsafe-inline'",
    `script-src 'sha256-${createHash('sha256').update(script).digest('base64')}'`,
    ...['frame-src', 'object-src', 'worker-src', 'base-uri', 'form-action'].map((kind) => `${kind} 'none'`),
  ].join('; ')

const ICON = `<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16' fill='none' stroke='royalblue' stroke-width='2'><circle cx='8' cy='8' r='5'/><path d='M8 0v5m0 6v5M0 8h5m6 0h5'/></svg>`

/** One HTML file: a summary, the script that shows it, and then the payloads that the script unpacks on demand. */
export class HtmlFile {
  readonly #payloads = new Map<string, Buffer>()
  bytes = 0

  /** `make` is called once for a key. Returns false when it gave nothing. */
  add(key: string, make: () => string | Uint8Array | undefined): boolean {
    if (this.#payloads.has(key)) return true
    const contents = make()
    if (contents === undefined) return false
    const name = encodeURIComponent(Buffer.from(key).toString())
    const tag = Buffer.from(
      `<script type="text/plain" data-key="${name}">${pack(contents).toString('base64')}</script>\n`,
    )
    this.#payloads.set(key, tag)
    this.bytes += tag.length
    return true
  }

  finish(entry: 'viewer' | 'still', summary: unknown): Buffer {
    const script = readFileSync(builtFile(`${entry}.page.js`), 'utf8').replace(/<(?=\/script|!--)/gi, '\\x3c')
    const start = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policyFor(script)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>cyscope</title>
<link rel="icon" href="data:image/svg+xml,${ICON}">
<div id="root"><p>This report needs its script. If a server forbids that, download the file and open it.</p></div>
<script type="application/json" id="summary">${JSON.stringify(summary).replaceAll('<', '\\u003c')}</script>
<script>${script}</script>
`
    return Buffer.concat([Buffer.from(start), ...this.#payloads.values()])
  }
}
