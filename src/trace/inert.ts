// Text from a page must not steer a terminal, or act as a workflow command where a CI job prints it.

const CONTROL = /[\0-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g

/** The sign that makes a command of `::name` at a line's start, or of `##[name]` anywhere. */
export const COMMAND_SIGN = /:(?<=^[^\S\n]*:)(?=:)|#(?<=##)(?=\w*\[)/gm

export const asEscape = (char: string) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`

export const inertText = (text: string) =>
  text.replaceAll('\r\n', '\n').replace(CONTROL, asEscape).replace(COMMAND_SIGN, '\\$&')

/** It parses to the same value. */
export const inertJson = (value: unknown, indent?: number) =>
  JSON.stringify(value, null, indent).replace(CONTROL, asEscape).replace(COMMAND_SIGN, asEscape)
