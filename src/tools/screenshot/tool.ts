import { defineTool, targetParams, type Params } from '../tool.ts'

export const params = {
  ...targetParams,
  step: { type: 'number', help: 'The page after this step' },
  list: { type: 'boolean', rare: true, help: "List the saved screenshots: the run's, and those in Cypress's folder" },
  name: { type: 'string', rare: true, help: 'Read the saved screenshot with this path, or this in its name' },
  part: { type: 'number', rare: true, help: 'Which part of a very tall image, from 1' },
  out: { type: 'string', rare: true, path: 'any', help: 'Write the image to this file, at full size. CLI only' },
} as const satisfies Params

export const screenshot = defineTool({
  name: 'screenshot',
  description: 'The page at a failure, at any step or live, as an image.',
  params,
  readOnly: true,
  load: () => import('./handler.ts'),
})
