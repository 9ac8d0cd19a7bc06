import { setTimeout as sleep } from 'node:timers/promises'
import type { Step } from '../steps/step.ts'
import type { Task } from './frontier.ts'
import { effectsOf } from './judge/effects.ts'
import { judge } from './judge/judge.ts'
import { expectChange, SINCE_START, step, type Setting, type Symptom } from './judge/symptom.ts'
import { usable, type Attempt, type Move } from './move.ts'
import type { Control } from './page/api.ts'
import { pageOf, routeOf } from './urls.ts'
import type { Walker } from './walker.ts'

const MAX_SINGLE_CAUSES = 8
const MAX_TRAIL = 25
const MAX_NEIGHBOURS = 6
/** With nothing to clear, undo or go back to, these rightly do nothing. */
const NEEDS_STATE =
  /^\W*(?:clear|reset|undo|redo|prev|back|next|first|last|cancel|close|stop|pause|dismiss|collapse|all\b|decre|less|zoom|move)|^[-−–‹›«»<>←→↑↓]$/i
/** A framework changes nothing on the page when the state comes out the same. */
const MAY_CHANGE_NOTHING = /^(?:(?:expand|mark|select|show) all|sort|apply|refresh)/i
/** In a dialog, there is always something to close. */
const CLOSES_DIALOG = /^\W*(?:cancel|close|dismiss)\b/i
const PAGE_NUMBER = /\bpage (\d+) ?(?:of|\/) ?(\d+)/i
/** Long enough for a clock on the page to tick. */
const TICK_MS = 1100

/** Whether a control that does nothing may have nothing to do. */
function mayBeIdle({ name, handler, form, context }: Control, lines: string[]): boolean {
  if (/\btop\b/i.test(name)) return true
  const [, page, pages] = PAGE_NUMBER.exec(lines.join('\n')) ?? []
  if (form || (context && CLOSES_DIALOG.test(name)) || (/^next\b/i.test(name) && Number(page) < Number(pages)))
    return false
  return handler === 'own'
    ? NEEDS_STATE.test(name) || MAY_CHANGE_NOTHING.test(name)
    : handler === 'above' && NEEDS_STATE.test(name)
}

/** A fault as it was first seen, with the ways that may lead to it again, shortest first. */
export interface Suspect {
  symptom: Symptom
  attempt: Attempt
  ways: Move[][]
  /** Earlier moves that may have set it up, likeliest first, each with its own way. */
  earlier: Move[][]
  trail: Move[]
}

export interface Proof {
  symptom: Symptom
  attempts: Attempt[]
}

export function flowOf({ symptom, attempts }: Proof): Step[] {
  const steps = attempts.flatMap((attempt) => attempt.steps)
  if (symptom.checks.some(({ flags }) => flags?.since))
    steps.splice(-attempts.at(-1)!.steps.length, 0, step('mark', SINCE_START.since))
  // The Enter that follows a search belongs to it.
  const last = steps.findLastIndex(({ verb }) => verb !== 'press')
  return [...steps.toSpliced(last, 0, ...(symptom.setup ?? [])), ...symptom.checks]
}

/** Repeats what was seen in a browser that has forgotten all else, to find the fewest moves that show it. */
export class Prover {
  constructor(
    readonly walker: Walker,
    readonly setting: Setting,
    readonly startUrl: string,
    readonly hasTime: () => boolean,
  ) {}

  /** Each part starts by opening a page. Only the first really does, if a link leads to the others. */
  async #replay(parts: Move[][], waitMs?: number): Promise<Attempt[] | undefined> {
    const { walker } = this
    await walker.reset(this.startUrl)
    const attempts: Attempt[] = []
    for (const [index, [first, ...rest]] of parts.entries()) {
      const isThere =
        index > 0 && walker.page === first!.open && !!rest[0]?.control && !!usable(walker.actor.view, rest[0].control)
      const start = isThere ? [] : [index > 0 ? walker.wayTo(first!.open!) : first!]
      const made = await walker.follow([...start, ...rest], index === parts.length - 1 ? waitMs : undefined)
      if (!made && index === parts.length - 1) return undefined
      attempts.push(...(made ?? []))
    }
    return attempts
  }

  async prove({ symptom, attempt, ways, earlier, trail }: Suspect): Promise<Proof | undefined> {
    const shows = async (parts: Move[][]): Promise<Proof | undefined> => {
      if (!this.hasTime()) return undefined
      const attempts = await this.#replay(parts)
      const again =
        attempts && judge(attempts.at(-1)!, this.setting).find(({ signature }) => signature === symptom.signature)
      return again && { symptom: again, attempts }
    }
    const pairs = earlier.slice(0, MAX_SINGLE_CAUSES).map((moves) => [moves, ways[0]!])
    for (const parts of [...ways.map((way) => [way]), ...pairs]) {
      const proof = await shows(parts)
      if (proof) return this.#inRealTime(proof, parts, attempt)
    }
    // It takes several earlier moves: start from all of them, and drop each that is not needed.
    for (let parts of [
      [...earlier.slice(0, MAX_TRAIL).reverse(), ways[0]!],
      ...(trail.length <= MAX_TRAIL ? [[trail]] : []),
    ]) {
      let proof = await shows(parts)
      if (!proof) continue
      const isTrail = parts.length === 1
      for (let index = (isTrail ? trail : parts).length - 2; index >= Number(isTrail); index--) {
        const fewer = isTrail ? [parts[0]!.toSpliced(index, 1)] : parts.toSpliced(index, 1)
        const shorter = await shows(fewer)
        if (shorter) [proof, parts] = [shorter, fewer]
      }
      return this.#inRealTime(proof, parts, attempt)
    }
  }

  /** A timer that was run early may have caused the error itself. */
  async #inRealTime(proof: Proof, parts: Move[][], { hurriedMs }: Attempt): Promise<Proof | undefined> {
    if (!proof.symptom.checks.some(({ verb }) => verb === 'wait')) return proof
    const { watcher } = this.walker.actor
    watcher.hurries = false
    const attempts = await this.#replay(parts, hurriedMs + 300).finally(() => (watcher.hurries = true))
    return attempts &&
      judge(attempts.at(-1)!, this.setting).some(({ signature }) => signature === proof.symptom.signature)
      ? proof
      : undefined
  }

  /** A control is dead if it does nothing on a fresh page, with the fields filled, and after each of its neighbours. */
  async proveDead({ path, chain, move, url }: Task, neighbours: Move[], lines: string[]): Promise<Proof | undefined> {
    const { walker } = this
    if (mayBeIdle(move.control, lines)) return undefined
    const isSilent = (attempt: Attempt) => !attempt.failure && effectsOf(attempt, this.setting.origin).length === 0
    const attempts = (await this.#replay([[...path, move]])) ?? (await this.#replay([[...chain, move]]))
    if (!attempts || !isSilent(attempts.at(-1)!)) return undefined
    const now = () => usable(walker.actor.view, move.control)
    const { handler, key, form, href } = now() ?? move.control
    const mayAct = handler === 'own' || handler === 'above'
    let isActive = !!now()?.active
    if (
      mayAct &&
      walker.actor.view?.controls.some(({ field }) => field) &&
      !isSilent(await walker.make({ ...move, fillsAll: true }))
    )
      return undefined
    for (const neighbour of mayAct ? neighbours.slice(0, MAX_NEIGHBOURS) : []) {
      if (!usable(walker.actor.view, neighbour.control!)) continue
      await walker.make(neighbour)
      if (!now() || walker.page !== pageOf(url)) await walker.follow(path)
      isActive &&= !!now()?.active
      if (now() && !isSilent(await walker.make(move))) return undefined
    }
    if (isActive) return undefined
    const { browser } = walker.actor
    await sleep(TICK_MS, undefined, { signal: browser.options.signal })
    const view = await browser.look()
    if (!view) return undefined
    const what = form
      ? 'sending the filled form'
      : href
        ? `a click does not go to ${href.replace(this.setting.origin, '')}: it`
        : 'a click'
    const why = { none: '; it has no click handler', empty: '; its handler is empty', own: '', above: '' }[handler]
    const symptom: Symptom = {
      kind: 'dead-control',
      signature: `dead ${routeOf(url)} ${key.replace(/ \d+$/, '')}`,
      evidence: `${what} does nothing (no request, navigation or change on the page)${form ? '' : why}`,
      ...expectChange(view),
    }
    return { symptom, attempts }
  }

  /** A control is covered if nothing that could be closed lies over it on a fresh page. */
  async proveCovered({ path, move, url }: Task): Promise<Proof | undefined> {
    const attempts = await this.#replay([[...path, move]])
    const { failure = '' } = attempts?.at(-1) ?? {}
    const isBare = usable(this.walker.actor.view, move.control, true)?.covered === 'bare'
    const cover = /(?:covered by|has pointer-events).*/.exec(failure)?.[0]
    if (!cover || !isBare) return undefined
    // No field needs filling to show that a click does not arrive.
    const last = attempts!.at(-1)!
    if (move.control.form && !move.control.disabled) last.steps = last.steps.filter(({ verb }) => verb === 'click')
    const signature = `covered ${routeOf(url)} ${cover}`
    return {
      attempts: attempts!,
      symptom: {
        kind: 'covered-control',
        signature,
        evidence: `a click cannot reach it: ${failure}`,
        checks: [step('expect no-errors')],
      },
    }
  }
}
