import { estimateTokens } from '../../trace/tokens.ts'
import type { Reply } from '../reply.ts'
import type { SiteAnswer } from './cypress-site.ts'
import type { readTypes } from './cypress-types.ts'
import { docsUrlOf } from './docs-url.ts'
import { excerpt, type Request } from './excerpt.ts'

export const SITE_STATES = {
  missing: "Cypress's docs site has no such page",
  unreachable: "Cypress's docs site did not answer",
  off: "Cypress's docs site was not asked",
}

/** The declarations come first, since they describe the version that the project runs. */
export function cypressReply(types: ReturnType<typeof readTypes>, site: SiteAnswer, request: Request): Reply {
  const declared = site.state === 'found' && request.section ? undefined : types
  const parts: Reply['parts'] = declared
    ? [`${declared.name}, as Cypress ${declared.version} declares it`, { data: declared.text }]
    : []
  if (site.state !== 'found') {
    const url = types && docsUrlOf(types.name)
    return { parts: [...parts, `${SITE_STATES[site.state]}${url ? `: ${url}` : '.'}`], json: { types, url } }
  }
  const tokens = request.tokens - estimateTokens(declared?.text ?? '')
  const { text, leftOut } = excerpt(site.text, { ...request, tokens })
  const { url, related } = site
  const more = [
    leftOut.length > 0 && `sections left out: ${leftOut.join(' · ')}`,
    related.length > 0 && `related topics: ${related.join(' · ')}`,
  ]
  parts.push(
    `From ${url}, which describes the newest Cypress`,
    { data: [text, ...more].filter(Boolean).join('\n\n') },
    leftOut.length > 0 && `more   help ${request.topic} SECTION`,
  )
  return { parts, json: { types, url, text, leftOut, related } }
}
