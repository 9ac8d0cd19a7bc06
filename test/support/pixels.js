import { readFileSync } from 'node:fs'
import { PNG } from 'pngjs'

/** Less than this in every channel is antialiasing, which no eye sees. */
const TOLERANCE = 16

const readPng = (file) => PNG.sync.read(readFileSync(file))

/** The share of pixels that differ between two images: 1 when their sizes do. */
export function difference(a, b) {
  if (a.width !== b.width || a.height !== b.height) return 1
  let count = 0
  const differs = (index) => Math.abs(a.data[index] - b.data[index]) > TOLERANCE
  for (let at = 0; at < a.data.length; at += 4) if (differs(at) || differs(at + 1) || differs(at + 2)) count++
  return count / (a.width * a.height)
}

/** Runs steps in a live session, and gives the browser's own screenshot and the one drawn from the stored page. */
export async function realAndDrawn(project, steps) {
  const done = await project.cli('do', steps)
  if (done.code) throw new Error(done.stdout)
  const real = await project.json('screenshot')
  const { step } = await project.json('dom')
  const drawn = await project.json('screenshot', '--step', String(step))
  if (real.drawn !== false || !drawn.drawn) throw new Error(`Not one of each: ${JSON.stringify({ real, drawn })}`)
  return { real: readPng(real.file), drawn: readPng(drawn.file) }
}
