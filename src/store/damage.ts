import { messageOf, UserError } from '../platform/errors.ts'
import { checkEvent } from './archive/validate.ts'
import type { Store } from './store.ts'

/** The error for a malformed trace among those just read. Checking costs more than reading, so ask once a reader has failed. */
export function findDamage(store: Store): UserError | undefined {
  try {
    for (const { key, events } of store.recent.all().reverse()) for (const event of events) checkEvent(event, key)
  } catch (error) {
    return new UserError('A stored trace is damaged. Run it again.', messageOf(error))
  }
}
