import type { Step } from '../steps/step.ts'
import { judge } from './judge/judge.ts'
import { SINCE_START, step, type Setting, type Symptom } from './judge/symptom.ts'
import { usable, type Attempt, type Move } from './move.ts'
import type { Walker } from './walker.ts'

const MAX_SINGLE_CAUSES = 8
const MAX_TRAIL = 25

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
  const key = attempts.at(-1)!.move.control?.key
  const steps = attempts.flatMap(({ move, steps }) =>
    symptom.click && move.control?.key === key ? steps.with(-1, symptom.click) : steps,
  )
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
  async replay(parts: Move[][], waitMs?: number): Promise<Attempt[] | undefined> {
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
      const attempts = await this.replay(parts)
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
    const attempts = await this.replay(parts, hurriedMs + 300).finally(() => (watcher.hurries = true))
    return attempts &&
      judge(attempts.at(-1)!, this.setting).some(({ signature }) => signature === proof.symptom.signature)
      ? proof
      : undefined
  }
}
