// How a page is stored. Lists are flat, so that no depth of nesting overflows a stack. Structure is in
// numbers and the page's own text in plain strings, so that redaction can rewrite any string.

export const DOCUMENT = -1
export const SHADOW_ROOT = -2
export const COMMENT = -3
export const DOCTYPE = -4

/**
 * Words of HTML that people also choose as passwords in tests. As a name or an input's type they are stored as
 * an index into this list, where redaction cannot break the markup. Add only at the end.
 */
export const KEYWORDS =
  'password text email hidden submit button input form label select option name type value class title body html head main table link style span code data-test data-test-id'.split(
    ' ',
  )

/** Pairs of an index into `names` and the attribute's value, or its index into `KEYWORDS`. */
export type AttributeList = (number | string)[]

/** An element's index into `names` or one of the kinds above, the count of its children, then its attributes or text. */
export type BranchRecord = [kind: number, children: number, ...rest: AttributeList]

/**
 * Nodes come in document order, and each has the id after that of the one before. A number gives the next
 * id instead, and a string is a text node. A shadow root or a frame's document counts as the first child.
 */
export type NodeRecord = number | string | BranchRecord

/** What markup does not show. A property that was never set is 0, or '' for a string. */
export interface NodeProps {
  value?: string
  checked?: number
  indeterminate?: number
  selected?: number
  /** A field that fails its constraints. */
  invalid?: number
  /** A modal dialog or an open popover. */
  topLayer?: number
  scrollLeft?: number
  scrollTop?: number
  /** `DISPLAY_NONE` on the outermost such element, or `VISIBILITY_HIDDEN` on each. */
  cssHidden?: number
  /** On a `style` or `link` whose rules a script changed: the id of its rules in `sheets`. */
  sheet?: number
  sheetDisabled?: number
  /** On a document or shadow root: the ids of its adopted stylesheets. */
  adopted?: number[]
  /** These are on documents. */
  url?: string
  baseUrl?: string
  width?: number
  height?: number
  /** The browser asked for a dark colour scheme. */
  dark?: number
  /** How much of `width` its scrollbar took. */
  gutter?: number
  /** On the top document: the id of the focused element, and whether `cssHidden` is being tracked. */
  focused?: number
  cssMeasured?: number
}

export const DISPLAY_NONE = 1
export const VISIBILITY_HIDDEN = 2

/** A property is stored as its index here, so add only at the end. */
export const PROP_NAMES = [
  'value',
  'checked',
  'indeterminate',
  'selected',
  'topLayer',
  'scrollLeft',
  'scrollTop',
  'cssHidden',
  'sheet',
  'sheetDisabled',
  'adopted',
  'url',
  'baseUrl',
  'width',
  'height',
  'focused',
  'cssMeasured',
  'invalid',
  'dark',
  'gutter',
] as const satisfies (keyof NodeProps)[]

export type PropValue = string | number | number[]

/** Applied in this order. */
export interface DomChanges {
  /** Tag and attribute names. A tag outside HTML is written `svg path` or `math mi`. */
  names?: (string | number)[]
  removed?: number[]
  /** Siblings with their subtrees, put after the child `after`, or first when that is 0. Parent 0 is the top. */
  inserted?: [parent: number, after: number, nodes: NodeRecord[]][]
  /** All the attributes of an element of which some changed. */
  attributes?: [id: number, ...AttributeList][]
  texts?: [id: number, text: string][]
  props?: [id: number, prop: number, value: PropValue][]
  /** A splice of a stylesheet's list of rules. */
  sheets?: [sheet: number, start: number, deleted: number, rules: string[]][]
}
