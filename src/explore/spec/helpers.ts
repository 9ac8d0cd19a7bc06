import { ANY, js, TypeOnly } from './code.ts'

const WATCH_ERRORS = js`/** Collects what the app throws, and what it logs as an error. */
function watchErrors() {
  const errors${new TypeOnly(': string[]')} = [];
  cy.on('uncaught:exception', (error) => void errors.push(error.message));
  cy.on('window:before:load', (win) => {
    const log = win.console.error;
    win.console.error = (...args) => {
      errors.push(args.map((arg) => arg?.message ?? (typeof arg === 'object' ? '[object]' : String(arg))).join(' '));
      log(...args);
    };
  });
  return errors;
}`

const REVEAL_JSON_ERRORS = js`/** The browser does not tell a page of an uncaught error from \`response.json()\`, unless a script throws it. */
function revealJsonErrors() {
  cy.on('window:before:load', (win) => {
    const { json } = win.Response.prototype;
    win.Response.prototype.json = function () {
      return json.call(this).catch((error) => {
        throw error.name === 'SyntaxError' ? new win.SyntaxError(error.message) : error;
      });
    };
  });
}`

const NO_FAILED_REQUEST = js`/** An assertion on intercepted calls. Those with one of \`known\` in their URL may fail. */
const noFailedRequest = (...known${new TypeOnly(': string[]')}) => (calls${ANY}) => {
  const failed = calls
    .filter((call${ANY}) => call.error || call.response?.statusCode >= 400)
    .map((call${ANY}) => [call.request.method, call.request.url, call.response?.statusCode].join(' '))
    .filter((line${new TypeOnly(': string')}) => ![...known, '/favicon.ico'].some((part) => line.includes(part)));
  expect(failed.join(), 'failed requests').to.equal('');
};`

const WAIT_IF_CALLED = js`/** Waits for the answer to a call that a repaired app may not make. */
function waitIfCalled(alias${new TypeOnly(': string')}) {
  cy.then(() => Date.now() + 1000).then((latest) => {
    cy.get(alias + '.all', { timeout: 30000 }).should((calls${ANY}) => {
      const isOver = calls.length > 0 ? calls.every((call${ANY}) => call.response || call.error) : Date.now() > latest;
      expect(isOver, alias + ' is over').to.equal(true);
    });
  });
}`

const WAIT_UNTIL_QUIET = js`/** Waits until the page has stopped changing, so that a fault has had its chance to show. */
function waitUntilQuiet() {
  cy.document().then({ timeout: 10000 }, (doc) => new Promise((resolve) => {
    let timer = setTimeout(resolve, 500);
    setTimeout(resolve, 3000);
    new MutationObserver(() => {
      clearTimeout(timer);
      timer = setTimeout(resolve, 500);
    }).observe(doc, { subtree: true, childList: true, characterData: true });
  }));
}`

/** The functions that a spec may need above its suite, by name. */
export const HELPERS = {
  watchErrors: WATCH_ERRORS,
  revealJsonErrors: REVEAL_JSON_ERRORS,
  noFailedRequest: NO_FAILED_REQUEST,
  waitIfCalled: WAIT_IF_CALLED,
  waitUntilQuiet: WAIT_UNTIL_QUIET,
}
