import type { Params } from '../tools/tool.ts'

/** The flags of `cyscope mcp`. */
export const mcpParams = {
  http: { type: 'boolean', help: 'Serve Streamable HTTP on loopback, and print its address and token' },
  port: { type: 'number', help: 'The port for --http. Default: a free one' },
  readOnly: { type: 'boolean', help: 'Leave out all that runs code or changes anything' },
} as const satisfies Params
