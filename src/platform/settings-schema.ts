import * as z from 'zod/mini'

export const IGNORE_TRACKS = ['console', 'errors', 'network'] as const

/** The shape of `cyscope.config.json`. `npm run schema` writes it to `cyscope.schema.json`. */
export function settingsSchema() {
  const setting = <T extends z.ZodMiniType>(type: T, description: string) =>
    z.optional(type).check(z.describe(description))
  const text = z.string().check(z.minLength(1))
  const positive = z.number().check(z.positive())
  const rule = z.strictObject({
    track: setting(z.enum(IGNORE_TRACKS), 'Where the rule applies. Default: everywhere'),
    text: setting(text, 'Hides entries that contain this text, in any letter case'),
    pattern: setting(text, 'Hides entries that match this regular expression, in any letter case'),
  })
  return z.strictObject({
    $schema: z.optional(z.string()),
    browser: setting(text, 'The browser to use when a call names none'),
    timeout: setting(positive, 'Seconds after which a run is ended'),
    configFile: setting(text, 'The Cypress config file, relative to the project'),
    specPattern: setting(z.union([text, z.array(text)]), "Replaces Cypress's specPattern"),
    supportFile: setting(z.union([text, z.literal(false)]), "Replaces Cypress's supportFile"),
    screenshotsFolder: setting(text, "Replaces Cypress's screenshotsFolder"),
    projectId: setting(text, 'The project id in Cypress Cloud'),
    baseUrl: setting(text, "Replaces Cypress's baseUrl"),
    startCommand: setting(
      z.union([text, z.array(z.string()).check(z.minLength(1))]),
      'Starts the app when it is down: a program and its arguments. No shell is used',
    ),
    secrets: setting(
      z.strictObject({
        names: setting(z.array(text), 'Variables, fields, headers and parameters whose values are secret'),
        patterns: setting(z.array(text), 'Regular expressions whose matches are secret'),
      }),
      'What to redact besides what cyscope finds itself',
    ),
    ignore: setting(z.array(rule), 'Known noise to leave out of replies'),
    retention: setting(
      z.strictObject({
        runs: setting(z.int().check(z.positive()), 'How many runs to keep. Default: 50'),
        megabytes: setting(positive, 'How much disk they may take. Default: 500'),
      }),
      'When old runs are removed',
    ),
  })
}

export type SettingsFile = z.infer<ReturnType<typeof settingsSchema>>
