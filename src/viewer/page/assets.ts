import type { Resource } from '../data.ts'
import { unpack } from '../payloads.ts'

/** Stands for whatever was not kept. */
const NOTHING = 'data:,'
export const FOCUSED = 'cyscope-focused'
export const FOCUS_WITHIN = 'cyscope-focus-within'

const QUOTED = String.raw`"(?:[^"\\\n]|\\[^])*"?|'(?:[^'\\\n]|\\[^])*'?`
/** Escapes, comments and strings are matched only so that nothing inside them is. */
const CSS_PARTS = new RegExp(
  String.raw`\\.|/\*[^]*?(?:\*/|$)|@namespace[^;]*|(@import\s*|image-set\(\s*)?(?:url\(\s*(${QUOTED}|[^)\s]*)\s*\)?|(${QUOTED}))|:(?:defined|focus(?:-within)?)(?![\w-])`,
  'gi',
)
/** No script defines a custom element here, and the keyboard's focus stays with the viewer. */
const STATES: Record<string, string> = {
  ':defined': ':not([cyscope-never])',
  ':focus': `[${FOCUSED}]`,
  ':focus-within': `[${FOCUS_WITHIN}]`,
}

const unquote = (text: string) => text.replace(/^["']|["']$/g, '').replace(/\\([^\da-f])/gi, '$1')

function absolute(url: string, base: string | undefined): URL | undefined {
  return URL.canParse(url, base) ? new URL(url, base) : URL.canParse(url) ? new URL(url) : undefined
}

interface Loaded {
  css?: string
  /** Of an image or a font. */
  url?: string
  svg?: () => Document
}
const blobs = new Map<string, Promise<Loaded | undefined>>()

async function load({ blob, mimeType: type }: Resource): Promise<Loaded | undefined> {
  const contents = await unpack(blob)
  if (!contents) return undefined
  if (/^text\//i.test(type)) return { css: await contents.text() }
  const file = new Blob([await contents.arrayBuffer()], { type })
  const markup = /svg/i.test(type) && (await file.text())
  let parsed: Document | undefined
  const svg = markup ? () => (parsed ??= new DOMParser().parseFromString(markup, 'image/svg+xml')) : undefined
  return { url: URL.createObjectURL(file), svg }
}

/** Points a page's URLs at the files that were kept with it. It is the file's CSP that forbids all others. */
export class Assets {
  readonly #sheets = new Map<string, string>()

  private constructor(private readonly files: Map<string, Loaded | undefined>) {}

  static async of(resources: Resource[]): Promise<Assets> {
    const files = resources.map(async (resource) => {
      if (!blobs.has(resource.blob)) blobs.set(resource.blob, load(resource))
      return [resource.url.split('#')[0]!, await blobs.get(resource.blob)] as const
    })
    return new Assets(new Map(await Promise.all(files)))
  }

  /** The local URLs of all images and fonts. */
  get urls(): string[] {
    return [...this.files.values()].flatMap((file) => file?.url ?? [])
  }

  /** Undefined when that image or font was not kept. */
  find(given: string, base: string | undefined): string | undefined {
    if (/^\s*(?:#|data:)/i.test(given)) return given
    const url = absolute(given, base)
    const local = url && this.files.get(url.href.split('#')[0]!)?.url
    return local && local + url.hash
  }

  url = (given: string, base: string | undefined) => this.find(given, base) ?? NOTHING

  svg(given: string, base: string | undefined): Document | undefined {
    return this.files.get(absolute(given, base)?.href.split('#')[0] ?? '')?.svg?.()
  }

  /** Only the candidate that the page loaded was kept. */
  srcset(given: string, base: string | undefined): string {
    const candidates = [...given.matchAll(/([^\s,]\S*[^\s,]|[^\s,])(?:,|\s+([^,]*))?/g)]
    return candidates
      .flatMap(([, url, size = '']) => (this.find(url!, base) ? `${this.find(url!, base)} ${size}` : []))
      .join(', ')
  }

  /** The text of the stylesheet at a URL. */
  sheet(given: string, base: string | undefined): string {
    const url = absolute(given, base)?.href.split('#')[0] ?? ''
    if (url.startsWith('data:')) return `@import url(${JSON.stringify(url)});`
    if (!this.#sheets.has(url)) {
      // Set first, since stylesheets can import each other.
      this.#sheets.set(url, '').set(url, this.css(this.files.get(url)?.css ?? '', url))
    }
    return this.#sheets.get(url)!
  }

  /** `base` is what its relative URLs start from. */
  css(text: string, base: string | undefined): string {
    return text.replace(CSS_PARTS, (part, before: string = '', inUrl?: string, quoted?: string) => {
      const given = inUrl ?? (before ? quoted : undefined)
      if (given === undefined) return STATES[part.toLowerCase()] ?? part
      if (/^["']?\s*(?:#|data:)/i.test(given)) return part
      const url = before.startsWith('@')
        ? URL.createObjectURL(new Blob([this.sheet(unquote(given), base)], { type: 'text/css' }))
        : this.url(unquote(given), base)
      return `${before}url(${JSON.stringify(url)})`
    })
  }
}

export const resolveUrl = (url: string, base: string | undefined) => absolute(url, base)?.href
