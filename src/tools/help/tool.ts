import { defineTool, type Params } from '../tool.ts'

export const params = {
  topic: { type: 'string', positional: true, help: 'A tool, a guide page, cy.intercept or retries' },
  section: { type: 'string', positional: true, help: 'A heading in it' },
  offline: { type: 'boolean', rare: true, help: "Do not ask Cypress's docs site" },
} as const satisfies Params

export const help = defineTool({
  name: 'help',
  description: "A tool's options, cyscope's guide, or Cypress's docs. No topic: list them.",
  params,
  readOnly: true,
  load: () => import('./handler.ts'),
})
