/** Cypress 12 to 16's own commands. Any other name is a custom command, which has no page. */
const COMMANDS = new Set(
  `and as blur check children clear clearAllCookies clearAllLocalStorage clearAllSessionStorage clearCookie clearCookies
  clearLocalStorage click clock closest contains dblclick debug document each end env eq exec filter find first fixture
  focus focused get getAllCookies getAllLocalStorage getAllSessionStorage getCookie getCookies go hash intercept invoke
  its last location log next nextAll nextUntil not origin parent parents parentsUntil pause press prev prevAll prevUntil
  prompt readFile reload request rightclick root screenshot scrollIntoView scrollTo select selectFile session setCookie
  shadow should siblings spread spy stub submit task then tick title trigger type uncheck url viewport visit wait window
  within wrap writeFile`
    .toLowerCase()
    .split(/\s+/),
)

/** The docs page of `get`, `cy.get` or `cy.get()`, unless the command is not Cypress's own. */
export function docsUrlOf(command: string): string | undefined {
  const name = command.toLowerCase().replace(/^(cy)?\.|\(\)$/g, '')
  return COMMANDS.has(name) ? `https://on.cypress.io/${name}` : undefined
}
