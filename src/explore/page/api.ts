/** What stands around the content of every page. */
export const LANDMARKS = 'header,nav,footer,[role=banner],[role=navigation]'

/** The script in the page is `window[Symbol.for(SCOUT_KEY)]`. */
export const SCOUT_KEY = 'cyscope.explore'

export interface Field {
  /** An input's type, `select` or `textarea`. */
  type: string
  /** Its label, name, id, placeholder and autocomplete, in lower case. */
  words: string
  value: string
  placeholder: string
  required: boolean
  /** Whether its value passes its own attributes. */
  valid: boolean
  rules: Partial<Record<'min' | 'max' | 'step' | 'minlength' | 'maxlength' | 'pattern', string>>
  /** The labels of a select's options that can be chosen. */
  options?: string[]
  /** The label of a select's first option, if it is such as "All statuses". */
  allOption?: string
  /** A search, sort or filter that is in no form, and that no script listens to. */
  unheard?: boolean
  hearsKeys: boolean
  /** A radio's group. */
  group?: string
}

export interface Control {
  /** Its id in the captured DOM. */
  node: number
  /** How many controls stand before it. */
  place: number
  /** Finds it again after a reload. */
  key: string
  /** The same for the like controls of a list's rows, and `shape` also for those that are named otherwise. */
  family: string
  shape: string
  /** `other` has a click handler or a pointer cursor, but no role. */
  kind: 'link' | 'button' | 'field' | 'other'
  name: string
  /** Such as `button "Save"`. */
  label: string
  /** Its id, classes, test ids, icon and form action, which say what an unnamed control is for. */
  hints: string
  /** The heading of the dialog that it is in. */
  context?: string
  href?: string
  /** A link with an empty `href`, unless by its name or place it is meant to lead to this page. */
  lacksTarget: boolean
  /** A link that opens a tab or downloads. */
  opensApart?: boolean
  /** In the header, navigation or footer, and so likely on every page. */
  shared: boolean
  disabled: boolean
  /** Marked as the current tab, page or choice. */
  active: boolean
  opensMenu: boolean
  /** It listens for a double click, and not for a single one. */
  isDouble: boolean
  /** `layer` is a dialog, menu or banner with controls of its own. `bare` has none. */
  covered?: 'layer' | 'bare'
  /** For the minus button of a count, such as of guests: the number beside it. */
  lowers?: number
  /** The id of the panel that it says it has expanded, while that is hidden. */
  hiddenPanel?: string
  handler: 'own' | 'empty' | 'above' | 'none'
  field?: Field
  /** For a button: the keys of the fields that it sends. `checked` when the browser validates them first. */
  form?: { fields: string[]; checked: boolean }
}

export interface Sighting {
  text: string
  /** Such as `span#total`. */
  where: string
  node: number
}

export interface Screen {
  /** `undefined`, `NaN` and the like, with the word itself. */
  junk: (Sighting & { word: string })[]
  spinner?: Sighting
  /** The selector of what is empty. */
  blank?: string
  /** It shows nothing but its header, navigation and footer. */
  isBare: boolean
  notFound?: string
  /** A heading or an alert that says the app has broken. */
  crash?: string
  /** Messages styled as errors, and fields marked invalid. */
  complaints: string[]
  brokenImages: string[]
  lostFragment: boolean
}

export interface View {
  url: string
  /** Changes when a document is loaded. */
  documentId: number
  isHtml: boolean
  isTall: boolean
  controls: Control[]
  /** The links of menus that are closed, some of which open only under the pointer. */
  menuLinks: string[]
  /** The URLs of its frames. */
  frames: string[]
  lines: string[]
  /** The cells of the first rows of its tables. */
  rows: string[][]
  screen: Screen
  /** What the page did since `begin`, such as `changed the page` or `copied`. */
  signals: string[]
  /** Selectors of the elements that have changed by themselves. */
  restless: string[]
  /** Timers that were set since `begin` and have yet to run. */
  timers: number
  /** Whether it also set one that is too long to be run early, or one that still repeats. */
  hasLaterTimers: boolean
}

export interface Scout {
  begin(): void
  look(): View
  /** Leaves the field, so that what the app does then is not taken for the work of the next click. */
  blur(): void
  /** Runs the next timers at once. Gives how long after the action they would have run. */
  hurry(): Promise<number>
  /** Brings an element into view, since some load only then. */
  revealSpinner(): void
}
