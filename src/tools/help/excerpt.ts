import { UserError } from '../../platform/errors.ts'
import { findSection, fit, sectionsOf } from './markdown.ts'

export interface Request {
  /** As it is written on a command line. */
  topic: string
  section?: string
  tokens: number
}

/** The section that was asked for, or else the page, cut at a heading to fit the reply. */
export function excerpt(page: string, { topic, section, tokens }: Request) {
  if (!section) return fit(page, tokens)
  const sections = sectionsOf(page)
  const found = findSection(sections, section)
  if (found) return fit(found.text, tokens)
  const titles = sections.filter(({ level }) => level === 2 || level === 3).map(({ title }) => title)
  throw new UserError(`${topic} has no such section. Name one of these, or none:`, titles.join(' · '))
}
