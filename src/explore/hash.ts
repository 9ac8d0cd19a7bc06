import { createHash } from 'node:crypto'

/** A short name for a text, which gives nothing of it away. */
export const hashOf = (text: string) => createHash('sha256').update(text).digest('hex').slice(0, 16)
