import { UserError } from '../../platform/errors.ts'

/** Models scale anything larger down themselves, and some clients refuse a result of a megabyte. */
const MAX_WIDTH = 1280
const MAX_HEIGHT = 1568
const MAX_BYTES = 700_000
const MAX_PIXELS = 64e6

interface Pixels {
  width: number
  height: number
  data: Buffer
}

export function pngSize(png: Buffer): { width: number; height: number } {
  if (png.length < 33 || png.toString('latin1', 0, 16) !== '\x89PNG\r\n\x1a\n\0\0\0\rIHDR') {
    throw new UserError('That file is not a PNG image. `screenshot --list` names the saved ones.')
  }
  return { width: png.readUInt32BE(16), height: png.readUInt32BE(20) }
}

/** Each new pixel is the mean of those that it covers, which keeps small text readable. */
function shrink({ width, height, data }: Pixels, scale: number): Pixels {
  const [toWidth, toHeight] = [width, height].map((side) => Math.max(1, Math.round(side * scale))) as [number, number]
  const result = Buffer.alloc(toWidth * toHeight * 4)
  for (let y = 0, to = 0; y < toHeight; y++) {
    const top = Math.floor((y * height) / toHeight)
    const bottom = Math.floor(((y + 1) * height) / toHeight)
    for (let x = 0; x < toWidth; x++) {
      const left = Math.floor((x * width) / toWidth)
      const right = Math.floor(((x + 1) * width) / toWidth)
      for (let channel = 0; channel < 4; channel++) {
        let sum = 0
        for (let row = top; row < bottom; row++) {
          for (let column = left; column < right; column++) sum += data[(row * width + column) * 4 + channel]!
        }
        result[to++] = Math.round(sum / ((bottom - top) * (right - left)))
      }
    }
  }
  return { width: toWidth, height: toHeight, data: result }
}

/** A PNG small enough for a model. A very tall one comes in `parts`, since it would shrink past reading. */
export async function fitForModel(png: Buffer, part = 1): Promise<{ png: Buffer; parts: number }> {
  const { width, height } = pngSize(png)
  const partHeight = Math.floor(MAX_HEIGHT * Math.max(1, width / MAX_WIDTH))
  const parts = Math.ceil(height / partHeight)
  if (!Number.isInteger(part) || part < 1 || part > parts)
    throw new UserError(`Give --part a number from 1 to ${parts}.`)
  if (width <= MAX_WIDTH && parts === 1 && png.length <= MAX_BYTES) return { png, parts }
  // The codec does not bound what an interlaced image unpacks to, and no browser writes one.
  if (width * height > MAX_PIXELS || png[28] !== 0) {
    throw new UserError(`The image (${width}×${height}) is interlaced or past 64 megapixels. --out copies it as it is.`)
  }

  const { PNG } = await import('pngjs')
  let data: Buffer
  try {
    data = PNG.sync.read(png).data.subarray((part - 1) * partHeight * width * 4, part * partHeight * width * 4)
  } catch {
    throw new UserError('That screenshot is damaged. Run the test again.')
  }
  const pixels = { width, height: data.length / width / 4, data }
  for (let scale = Math.min(1, MAX_WIDTH / width); ;) {
    const options = { colorType: 2, filterType: 4, deflateLevel: 6, deflateStrategy: 0 } as const
    const fitted = PNG.sync.write(shrink(pixels, scale) as InstanceType<typeof PNG>, options)
    if (fitted.length <= MAX_BYTES) return { png: fitted, parts }
    scale *= 0.95 * Math.sqrt(MAX_BYTES / fitted.length)
  }
}
