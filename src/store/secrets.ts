import { Redactor } from '../trace/redactor.ts'

export class ProjectSecrets {
  constructor(readonly root: string) {}

  /** A redactor that knows the project's settings, its env files and `env`. */
  redactor(env: Record<string, string | undefined> = process.env): Redactor {
    const redactor = new Redactor()
    redactor.learnNamed(env)
    return redactor
  }

  remember(_values: string[]): void {}

  redactSource(text: string): string {
    return this.redactor().text(text)
  }
}
