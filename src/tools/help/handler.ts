import { version } from '../../../package.json'
import { UserError } from '../../platform/errors.ts'
import { tools } from '../index.ts'
import { DEFAULT_MAX_TOKENS, type Reply } from '../reply.ts'
import type { ArgsOf, commonParams, Context, Handler } from '../tool.ts'
import { cypressReply, SITE_STATES } from './cypress-docs.ts'
import { readSite } from './cypress-site.ts'
import { readTypes } from './cypress-types.ts'
import { excerpt, type Request } from './excerpt.ts'
import { readGuide, searchGuide, type GuidePage } from './guide.ts'
import { sameWords } from './markdown.ts'
import { referenceOf, referenceText } from './reference.ts'
import type { params } from './tool.ts'

type Matches = ReturnType<typeof searchGuide>

/** Room for the lines around an excerpt. */
const FRAME_TOKENS = 250

const quoted = (words: string) =>
  /^[\w./-]+$/.test(words) ? words : `'${words.replaceAll('`', '').replaceAll("'", ' ')}'`

const seeAlso = (matches: Matches) =>
  matches.length > 0 &&
  `guide  ${matches
    .slice(0, 8)
    .map(({ page, section }) => `help ${page.name}${section.level > 1 ? ` ${quoted(section.title)}` : ''}`)
    .join(' · ')}`

async function stepLines(): Promise<string[]> {
  const { verbs, usageOf } = await import('../../steps/verbs/index.ts')
  const usages = [...verbs.keys()].map((name) =>
    usageOf(name).replace(/ \[--timeout MS]| \[--nth N] \[--in TARGET]/g, ''),
  )
  return [
    'Steps. Each takes --timeout MS, and one with a TARGET --nth N and --in TARGET:',
    usages.join(' · '),
    'guide  help live · help flows',
  ]
}

function overview(guide: GuidePage[]): Reply {
  const pages = guide.map(({ name, title }) => ({ name, title }))
  return {
    parts: [
      `cyscope ${version}`,
      "Tools (help TOOL lists a tool's options)",
      ...tools.map(({ name, description }) => `  ${name}  ${description}`),
      'Guide (help PAGE [SECTION], or help WORDS to search it)',
      ...pages.map(({ name, title }) => `  ${name}  ${title}`),
      "Cypress's docs: help cy.intercept · help retries",
    ],
    json: { version, tools: tools.map(referenceOf), pages },
  }
}

function guideReply(page: GuidePage, request: Request, others: Matches = []): Reply {
  const { text, leftOut } = excerpt(page.text, request)
  const more = leftOut.length > 0 && `more   help ${page.name} SECTION, for: ${leftOut.join(' · ')}`
  return { parts: [text, more, seeAlso(others)], json: { page: page.name, text, leftOut } }
}

/** A topic that is no tool or page: a name in Cypress's API, a heading of ours, a page of theirs, or words in ours. */
async function lookUp(topic: string, request: Request, guide: GuidePage[], offline: boolean, context: Context) {
  const isApi = /^(cy|cypress|config)\./i.test(topic)
  const types = /^[\w.$]+$/.test(topic) ? readTypes(context.root, topic) : undefined
  const headings = isApi ? [] : searchGuide(guide, topic)
  const exact = headings.find(({ section }) => section.level === 1 || sameWords(section.title, topic))
  const show = (match: Matches[number]) => {
    const others = headings.filter((each) => each !== match)
    return guideReply(match.page, { ...request, section: request.section ?? match.section.title }, others)
  }
  if (exact && !types) return show(exact)

  const site = offline ? ({ state: 'off' } as const) : await readSite(types?.name ?? topic, context)
  if (types || site.state === 'found') {
    const reply = cypressReply(types, site, request)
    return { ...reply, parts: [...reply.parts, seeAlso(headings)] }
  }
  if (headings[0]) return show(headings[0])
  const mentioned = isApi ? [] : searchGuide(guide, topic, true)
  if (mentioned.length > 0) {
    const sections = mentioned.map(({ page, section }) => ({ page: page.name, section: section.title }))
    const summary = `No topic has that name, and ${SITE_STATES[site.state]}. These sections mention it:`
    return { parts: [summary, seeAlso(mentioned)], json: { sections } }
  }
  throw new UserError(
    `Nothing on ${request.topic} in the guide or in the types of an installed Cypress, and ${SITE_STATES[site.state]}. \`help\` lists the topics.`,
  )
}

const handler: Handler<typeof params> = async (args: ArgsOf<typeof params & typeof commonParams>, context) => {
  const guide = readGuide()
  const [named = '', anchor] = (args.topic ?? '').trim().split('#')
  const topic = named.replace(/\(\)$|\.md$|^docs\//g, '').replace(/^\./, 'cy.')
  if (!topic) return overview(guide)

  const tokens = (args.maxTokens ?? DEFAULT_MAX_TOKENS) - FRAME_TOKENS
  const request = { topic: quoted(topic), section: args.section ?? anchor, tokens }
  const page = guide.find(({ name }) => sameWords(name, topic))
  const tool =
    tools.find(({ name }) => sameWords(name, topic)) ??
    (page ? undefined : tools.find((each) => referenceOf(each).commands.includes(topic.toLowerCase())))
  if (page && (!tool || request.section)) return guideReply(page, request)
  if (!tool) return lookUp(topic, request, guide, !!args.offline, context)

  const related = searchGuide(guide, topic).filter((match) => match.page.name !== 'tools' && match.page !== page)
  const sections = page?.sections.filter(({ level }) => level === 2).map(({ title }) => title)
  return {
    parts: [
      ...referenceText(tool, context.via),
      ...(tool.name === 'do' ? await stepLines() : []),
      page && `more   help ${page.name} SECTION, for: ${sections!.join(' · ')}`,
      seeAlso(related),
    ],
    json: referenceOf(tool),
  }
}
export default handler
