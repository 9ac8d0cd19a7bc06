import type { Actor } from './actor.ts'
import { isHere, type Task } from './frontier.ts'
import { hasMoved } from './judge/symptom.ts'
import type { Login } from './login.ts'
import { isAtHand, usable, type Attempt, type Move } from './move.ts'
import { pageOf } from './urls.ts'

/** Gets from place to place in the app, and remembers how. */
export class Walker {
  /** The moves since a page was last opened. */
  trail: Move[] = []
  /** Set once a link has led to another page without a load. Such an app may keep its state in memory. */
  isSinglePage = false
  /** Set while the app is explored logged in. */
  login?: Login

  constructor(readonly actor: Actor) {}

  get page(): string | undefined {
    return this.actor.view && pageOf(this.actor.view.url)
  }

  async make(move: Move, waitMs?: number): Promise<Attempt> {
    let attempt = await this.actor.make(move, waitMs)
    if (move.open && (await this.login?.renew(move.open))) {
      const link = this.#linkTo(move.open)
      if (link) attempt = await this.actor.make(link, waitMs)
      else attempt = { ...attempt, steps: [], views: this.actor.view ? [this.actor.view] : [] }
    }
    this.trail = move.open ? [move] : [...this.trail, move]
    this.isSinglePage ||=
      !!move.control?.href && hasMoved(attempt) && attempt.views[0]!.documentId === attempt.before!.documentId
    return attempt
  }

  #linkTo(url: string): Move | undefined {
    const control = this.actor.view?.controls.find(
      ({ href, covered, opensApart }) => href && pageOf(href) === url && !covered && !opensApart,
    )
    return control && { control }
  }

  /** The move to a page that loses nothing that the app holds in memory, where there is one. */
  wayTo(url: string): Move {
    return (this.isSinglePage && this.#linkTo(url)) || { open: url }
  }

  /** Makes the moves in order. Undefined when one of them could not be made. */
  async follow(moves: Move[], lastWaitMs?: number): Promise<Attempt[] | undefined> {
    const attempts = []
    for (const [index, move] of moves.entries()) {
      const isLast = index === moves.length - 1
      if (move.control && !usable(this.actor.view, move.control, true)) return undefined
      attempts.push(await this.make(move, isLast ? lastWaitMs : undefined))
      if (attempts.at(-1)!.failure && !isLast) return undefined
    }
    return attempts
  }

  /** Brings a task's control to hand, the cheapest way first. */
  async reach(task: Task): Promise<boolean> {
    const { path, chain, move } = task
    const isThere = (evenCovered = false) =>
      isHere(task, this.page) && isAtHand(this.actor.view, move.control, evenCovered)
    if (isThere()) return true
    const way = this.wayTo(task.url)
    if (way.control && this.page !== task.url && path[0]!.open === task.url) await this.make(way)
    if (isThere()) return true
    const opener =
      this.page === task.url ? path.findLastIndex(({ control }) => control && isAtHand(this.actor.view, control)) : -1
    if (opener > 0 && (await this.follow(path.slice(opener))) && isThere()) return true
    for (const moves of chain.length > path.length ? [path, chain] : [path]) {
      // An app that remembers a choice may show the control before the last move.
      for (const each of moves) {
        if (each.control && !usable(this.actor.view, each.control)) continue
        await this.make(each)
        if (isThere()) return true
      }
      if (isThere(true)) return true
    }
    return false
  }

  /** Forgets what the app stored in the browser, save for the login. */
  async reset(startUrl: string): Promise<void> {
    const { browser } = this.actor
    if (!this.actor.view) await this.actor.make({ open: startUrl })
    await browser.run([{ verb: 'clear', args: this.login ? ['local', 'session', 'cookies'] : ['all'] }], 0)
    await this.login?.restore()
  }
}
