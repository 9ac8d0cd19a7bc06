import { hash } from 'node:crypto'

/** A short name for a text, which gives nothing of it away. */
export const hashOf = (text: string) => hash('sha256', text).slice(0, 16)
