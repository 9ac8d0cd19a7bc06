export const isScript = (file: string) => /\.[cm]?[jt]sx?$/.test(file) && !/\.(?:d\.[cm]?ts|min\.js)$/.test(file)

export const isComponentFile = (file: string) => /\.(?:vue|svelte)$/.test(file)

/** Tests, stories and their helpers, whose routes and forms are not the app's. */
export const isTestFile = (file: string) =>
  /[.-](?:test|spec|cy|stories|story|e2e)\.\w+$|(?:^|\/)(?:__\w+__|cypress|e2e|tests?|testing|mocks?|fixtures|test-?utils?)(?:\/|\.\w+$)/i.test(
    file,
  )
