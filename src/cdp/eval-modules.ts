/** Whether a script's URL is one that webpack gave to a module that it evaluates from a string. */
export const isEvalModule = (url: string) => /^webpack(?:-internal)?:/.test(url) && !url.includes('/node_modules/')

/** The project's modules in a bundle built with one of webpack's `eval` devtools, by the URL that stacks show. */
export function evalModulesOf(bundle: string): [url: string, code: string][] {
  return bundle.split('\n').flatMap((line): [string, string][] => {
    const at = line.startsWith('eval(') ? line.lastIndexOf('//# sourceURL=') : -1
    const url = at < 0 ? '' : /=([^\s\\"]*)/.exec(line.slice(at))![1]!
    if (!isEvalModule(url)) return []
    try {
      return [[url, JSON.parse(line.slice(line.indexOf('"'), line.lastIndexOf('"') + 1))]]
    } catch {
      return []
    }
  })
}
