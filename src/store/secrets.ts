import { join } from 'node:path'
import { parseEnv } from 'node:util'
import { readJsonc, readTextFile } from '../platform/jsonc.ts'
import { readSettings } from '../platform/settings.ts'
import { stampOf } from '../platform/stamps.ts'
import { privateDir, privatePath } from '../platform/user-dirs.ts'
import { Redactor } from '../trace/redactor.ts'
import { namesIn } from './files.ts'
import { Fingerprints, fingerprintsFile } from './fingerprints.ts'

/** For sources of secrets that are optional: a broken one must not stop a run or a reply. */
function attempt<T>(job: () => T): T | undefined {
  try {
    return job()
  } catch {
    return undefined
  }
}

/** What a project's secrets are, from its files and from what earlier runs have seen. */
export class ProjectSecrets {
  constructor(private readonly root: string) {}

  #fingerprints = () => new Fingerprints(privateDir(this.root, 'secrets'))

  /** A redactor that follows the project's settings, and knows the secrets in its env files and in `env`. */
  redactor(env: Record<string, string | undefined> = process.env): Redactor {
    // Faulty settings are reported by what depends on them. A reply that says so still has to be redacted.
    const redactor = new Redactor(attempt(() => readSettings(this.root).secrets))
    redactor.learnNamed(env)
    for (const name of attempt(() => namesIn(this.root)) ?? []) {
      const file = join(this.root, name)
      if (name === 'cypress.env.json') redactor.learnNamed(attempt(() => readJsonc(file)))
      // A sample's values are placeholders, often ordinary words.
      else if (/^\.env(?:\.|$)/.test(name) && !/example|sample|template|dist/.test(name)) {
        redactor.learnNamed(attempt(() => parseEnv(readTextFile(file, 1))))
      }
    }
    return redactor
  }

  remember(values: string[]): void {
    attempt(() => this.#fingerprints().add(values))
  }

  /** Changes with each secret that is remembered. */
  stamp = () => stampOf(fingerprintsFile(privatePath(this.root, 'secrets')))

  forgetOldest(): void {
    attempt(() => this.#fingerprints().trim())
  }

  /** Gives the function that teaches `redactor` those secrets in a text that only an earlier run has seen. */
  recaller(redactor: Redactor): (text: string) => void {
    let find: ((text: string) => Set<string>) | undefined
    return (text) => {
      find ??= attempt(() => this.#fingerprints().finder())
      for (const value of find?.(text) ?? []) redactor.learn(value, 'typed')
    }
  }

  /** A redactor for a run's files, and what teaches it the remembered secrets that a text holds, also in base64. */
  recovering(): { redactor: Redactor; teach(text: string): void } {
    const redactor = this.redactor()
    const recall = this.recaller(redactor)
    const decoded = (text: string) => text.match(/[\w+/-]{11,}/g)?.map((run) => Buffer.from(run, 'base64').toString())
    return { redactor, teach: (text) => recall([text, ...(decoded(text) ?? [])].join('\n')) }
  }

  redactSource(text: string): string {
    const redactor = this.redactor()
    this.recaller(redactor)(text)
    redactor.learnText(text)
    return redactor.text(text)
  }
}
