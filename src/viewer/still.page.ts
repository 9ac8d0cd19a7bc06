// Draws one step and nothing else, for `screenshot`.
import { pageAt } from '../trace/dom/replay.ts'
import type { Pages } from './data.ts'
import { Assets } from './page/assets.ts'
import { Stage } from './page/stage.ts'
import { summary } from './payloads.ts'

const nextFrame = () => new Promise(requestAnimationFrame)
const decode = (src: string) => Object.assign(new Image(), { src }).decode()

async function draw({ captures, resources, step }: Pages & { step: number }): Promise<void> {
  document.documentElement.style.cssText = 'overflow:hidden'
  document.body.style.cssText = 'margin:0'
  const assets = await Assets.of(resources)
  // A background image tells nobody that it has loaded.
  await Promise.allSettled(assets.urls.map(decode))
  const root = document.getElementById('root')!
  root.replaceChildren()
  const stage = new Stage(root)
  const page = pageAt(captures, step)!
  stage.show(page, assets)
  await stage.loaded()
  // What has loaded since may have moved what was scrolled.
  stage.show(page, assets)
  await nextFrame()
  await nextFrame()
}

Object.assign(window, { drawn: draw(summary()) })
