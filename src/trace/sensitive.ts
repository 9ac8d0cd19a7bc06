/** Last words that say what is held is a secret, also when glued to what comes before (`csrftoken`). */
const SECRET_ENDING =
  /(?:password|passwd|passphrase|passcode|secret|token|credential|apikey|accesskey|privatekey|secretkey|sessionid|sessid|authorization|connectionstring|mnemonic)s?$/
const SECRET_WORD = /^(?:pass|pwd|pw|csrf|xsrf|jwt|auth|bearer|otp|totp|cvv|cvc|sid|cookie|dsn|hmac)$/
const KEY_KIND =
  /^(?:api|app|access|account|admin|anon|auth|client|consumer|deploy|encryption|functions|license|licence|master|priv|private|record|role|secret|service|session|shared|sign|signing|ssh|stripe|subscription|webhook|write)$/
/** Words that may follow without changing what is held: `password_confirmation`, `TOKEN_PROD`. */
const QUALIFIER =
  /^(?:\d+|value|values|confirm|confirmation|again|repeat|new|old|current|hash|raw|plain|base|b|header|prod|production|staging|stage|dev|test|qa|ci|local|live|admin|user|v)$/
/** First words of flags and cursors: `showPassword`, `nextPageToken`. */
const HARMLESS =
  /^(?:is|has|show|hide|with|include|allow|require|requires|use|forgot|max|min|num|total|next|prev|page|continuation|design|color|first|second|last|render)$/

/** Whether a variable, field, header or parameter of this name holds a secret. */
export function isSensitiveName(name: string): boolean {
  if (name.length > 100 || name === 'PWD') return false
  const words: string[] = (name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g) ?? []).map((word) => word.toLowerCase())
  while (words.length > 1 && QUALIFIER.test(words.at(-1)!)) words.pop()
  const [last = '', before = ''] = [...words].reverse()
  if (words.length > 1 && HARMLESS.test(words[0]!) && name !== name.toUpperCase()) return false
  if (last === 'credentials' && before === 'allow') return false
  if (last === 'key' || last === 'keys') return KEY_KIND.test(before) || SECRET_ENDING.test(before)
  if (last === 'id') return before === 'session' || (before === 'key' && words.includes('access'))
  if (last === 'number') return before === 'card' || before === 'cc'
  if (last === 'code' || last === 'codes')
    return /^(?:auth|authorization|access|recovery|backup|otp|mfa|pass)$/.test(before)
  return SECRET_ENDING.test(last) || SECRET_WORD.test(last) || before + last === 'connectionstring'
}
