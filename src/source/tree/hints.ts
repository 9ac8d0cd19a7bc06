export const MARKS = { clientRoutes: 1, serverRoutes: 2, routeTable: 4, reexports: 8, entry: 16, router: 32 } as const

export const CLIENT_ROUTES =
  /<(?:\w+\.)?(?:\w{0,40}Routes?|\w{0,20}Router)[\s>]|<[A-Z]\w{0,40}\s[^<>]{0,200}(?:\bpath|[rR]outes)=|(?:\bc|C)reate\w{0,20}Router\b|\b(?:useRoutes|renderRoutes|addRoutes?|resetConfig|provideRouter|importProvidersFrom|RouterModule\.for\w+)\s*\(|\bnew \w{0,10}Router\(|\bcreateElement\(\s*\w{0,40}Route|\bbootstrap\s*:\s*\[|\b(?:ViteSSG|ngDoBootstrap)\(/

const SERVER_ROUTES =
  /\bexpress\w{0,12}(?:\.default\)?)?\(|['"]express['"]\)\(|\bRouter\)?\(|(?:[aA]pp|[sS]erver|[rR]oute[rs]?)\s*\.(?:get|post|put|patch|delete|all|use|route|listen)\(/

/** A bundler's output repeats the app, and holds every library too. */
const isBundle = (text: string) =>
  text.length > 500_000 ||
  text.includes('__webpack_require__(') ||
  text.includes('code="MODULE_NOT_FOUND"') ||
  (text.length > 5000 && text.length / text.split('\n').length > 400)

const TESTS: [number, RegExp][] = [
  [MARKS.clientRoutes, CLIENT_ROUTES],
  [MARKS.serverRoutes, SERVER_ROUTES],
  [MARKS.router, /<(?:Browser|Hash)Router\b|\bcreate(?:Browser|Hash)?Router\(/],
  [MARKS.reexports, /\bexport\s*(?:\*|\{)|\bexport\s+\w+\s+from\b|\bimport\s*\(/],
  [
    MARKS.entry,
    /\.(?:listen|mount|\$mount)\(|\b(?:[rR]ender(?=\(\s*[<(])|createRoot|hydrate\w*|bootstrap\w+|ViteSSG)\(/,
  ],
]

const IMPORT = /\b(?:from|import|require)\s*(?:\(\s*(?:\/\*[^*]{0,200}\*\/\s*)?)?['"`]([\w@~#$:./[\]()+-]+)/g

/** What a quick look at a file's text suggests. Hints only choose the files to parse; no result comes from them. */
export class Hints {
  #imports?: string[]

  /** `text` is the marks and the imports, with spaces between. Most calls only compare it. */
  constructor(readonly text: string) {}

  static of(source: string): Hints {
    if (isBundle(source)) return new Hints('0')
    let marks = 0
    for (const [mark, pattern] of TESTS) if (pattern.test(source)) marks |= mark
    if (/\bpath['"]?\s*:/.test(source) && /\b(?:[cC]omponent|element|lazy)\s*:/.test(source)) marks |= MARKS.routeTable
    return new Hints([marks, ...new Set(source.matchAll(IMPORT).map((match) => match[1]))].join(' '))
  }

  get marks(): number {
    return Number.parseInt(this.text)
  }

  get imports(): string[] {
    return (this.#imports ??= this.text.split(' ').slice(1))
  }
}
