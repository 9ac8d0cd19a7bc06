import { readdirSync, readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { builtFile } from '../../platform/paths.ts'
import { compact, mentions, sectionsOf, type Section } from './markdown.ts'

export interface GuidePage {
  name: string
  title: string
  text: string
  sections: Section[]
}

/** The manual that was installed with this version. */
export function readGuide(): GuidePage[] {
  const dir = builtFile('../docs')
  const files = readdirSync(dir).filter((file) => file.endsWith('.md'))
  return files.sort().map((file) => {
    const name = basename(file, '.md')
    const text = compact(readFileSync(join(dir, file), 'utf8'))
    const sections = sectionsOf(text)
    return { name, title: sections[0]?.title ?? name, text, sections }
  })
}

/** The sections whose heading, or with `inText` whose own text, has all the words of `query`. */
export function searchGuide(guide: GuidePage[], query: string, inText = false) {
  return guide.flatMap((page) =>
    page.sections
      .filter((section, index) => {
        const next = page.sections[index + 1]
        const own = next && next.level > section.level ? section.text.split(next.text)[0]! : section.text
        return mentions(inText ? own : section.title, query)
      })
      .map((section) => ({ page, section })),
  )
}
