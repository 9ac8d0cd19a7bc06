const byKey = new Map<string, Element>()
let indexed = 0

// The viewer starts before the payloads after it in the file are parsed.
const parsed = new Promise((resolve) => {
  if (document.readyState === 'loading') document.addEventListener('DOMContentLoaded', resolve)
  else resolve(undefined)
})

/** Undefined when the file does not hold it. */
export async function unpack(key: string): Promise<Response | undefined> {
  await parsed
  const { scripts } = document
  for (; indexed < scripts.length; indexed++) byKey.set(scripts[indexed]!.dataset.key ?? '', scripts[indexed]!)
  const base64 = byKey.get(encodeURIComponent(key))?.textContent
  if (!base64) return undefined
  const packed = await fetch(`data:application/gzip;base64,${base64}`)
  return new Response(packed.body!.pipeThrough(new DecompressionStream('gzip')))
}

export const unpackJson = async <T>(key: string): Promise<T | undefined> => (await unpack(key))?.json()

/** The data that the file starts with. */
export const summary = <T>(): T => JSON.parse(document.getElementById('summary')!.textContent!)
