import { isVisible, queryAll, scopesUnder, squeeze } from '../../recorder/live/tree.ts'
import { CRASH, JUNK, junkIn, TEXT_KEY } from '../fault-words.ts'
import { LANDMARKS, type Screen, type Sighting } from './api.ts'
import { idOf, labelOf } from './controls.ts'

const QUOTING = 'code,pre,kbd,samp,var,textarea,script,style,noscript,template,[contenteditable]'
const WAITING =
  /^(?:(?:loading|fetching|please wait)\b.{0,30}(?:…|\.\.\.)|loading|please wait|(?:sav|send|process|submitt|search|upload|generat|sync|refresh|check|work|export|calculat)ing\b.{0,25}(?:…|\.\.\.))$/i
const SPINNERS =
  '[aria-busy=true],[role=progressbar]:not([aria-valuenow]),progress:not([value]),[class*=spin i],[class*=loader i],[class*=loading i],[class*=skeleton i],[id*=spinner i]'
const NOT_FOUND =
  /^(?:error:? )?404\b(?! \w+s\b)|\bnot found\b\W*$|page (?:does not|doesn.t) exist|(?:could not|couldn.t|can.t|cannot) (?:be found|find (?:that|this|the) page)|^no such (?:page|route)|^unknown (?:page|route)|^cannot GET /i
/** A real stack names each script by its whole path or URL. */
const FRAME = /\bat .*[\\/].*:\d+/
const NAMING = 'h1,h2,h3,h4,h5,h6,button,label,legend,th,a'
const ALERTS =
  '[role=alert],[role=status],[class*=error i],[class*=danger i],[class*=invalid i],[id*=error i],[class*=toast i],.err'
const MEDIA = 'img,svg,canvas,video,iframe,input,button,select,textarea,embed,object'

const textOf = (element: Element) => squeeze((element as HTMLElement).innerText ?? '')
const isShown = (element: Element) => isVisible(element) && element.checkVisibility?.({ checkOpacity: true }) !== false
const sighting = (element: Element, text: string): Sighting => ({
  text: text.slice(0, 200),
  where: labelOf(element),
  node: idOf(element),
})

/** Of the elements that are named like a spinner, one that moves or has nothing else to show. */
function spins(element: Element): boolean {
  if (
    element.matches('[aria-busy],[role],progress') &&
    !element.matches('[aria-busy=false],[role=status],[role=spinbutton]')
  )
    return element.matches('[aria-busy=true],[role=progressbar]:not([aria-valuenow]),progress:not([value])')
  const isEndless = element
    .getAnimations({ subtree: true })
    .some(({ effect }) => effect?.getComputedTiming().endTime === Infinity)
  const isNamed = /(?:^|[\s_-])(?:spinner|loader|skeleton)(?:$|\s)/i.test(
    `${element.getAttribute('class')} ${element.id}`,
  )
  return (
    !element.matches('[class*=logo i]') &&
    textOf(element).length < 40 &&
    (isEndless || (isNamed && element.childElementCount === 0 && getComputedStyle(element).borderTopWidth !== '0px'))
  )
}

function isEmpty(element: Element): boolean {
  const scopes = scopesUnder(element)
  return !textOf(element) && scopes.length === 1 && !queryAll(scopes, MEDIA).some(isVisible)
}

function isBare(): boolean {
  const hasContent = (element: Element): boolean =>
    !element.matches(LANDMARKS) &&
    (element.querySelector(LANDMARKS)
      ? [...element.childNodes].some((child) =>
          child instanceof Element ? hasContent(child) : child instanceof Text && child.data.trim(),
        )
      : isVisible(element) && (element.matches(MEDIA) || !isEmpty(element)))
  return !!document.body?.querySelector(LANDMARKS) && !hasContent(document.body)
}

function hasTarget(hash: string): boolean {
  const names = [hash, new URLSearchParams(`x=${hash}`).get('x')!]
  return names.some((name) => document.getElementById(name) ?? document.getElementsByName(name)[0])
}

export let lastSpinner: Element | undefined

/** What a person would see is wrong. */
export function readScreen(): Screen {
  const scopes = scopesUnder(document)
  const shown = (css: string) => queryAll(scopes, css).filter((each) => !each.closest(QUOTING) && isShown(each))
  const junk: Screen['junk'] = []
  const addJunk = (element: Element, text: string, context = text) => {
    const word = junk.length < 20 && junkIn(text, context)
    if (word) junk.push({ ...sighting(element, context), word })
  }
  let waiting: Element | undefined
  for (const scope of scopes) {
    const walker = document.createTreeWalker(scope, NodeFilter.SHOW_TEXT)
    for (let node; (node = walker.nextNode());) {
      const [text, parent] = [squeeze(node.nodeValue!.slice(0, 2000)), node.parentElement]
      const isWaiting = !waiting && WAITING.test(text)
      if (!parent || !(isWaiting || JUNK.test(text)) || parent.closest(QUOTING) || !isShown(parent)) continue
      // A heading or a link that says "Loading" is about loading.
      if (isWaiting && (/[.…]$/.test(text) || !parent.closest('a,h1,h2,h3,h4,th,td,li,label,option,button')))
        waiting = parent
      const around = textOf(parent) === text && parent.parentElement ? textOf(parent.parentElement) : ''
      const isInline = getComputedStyle(parent).display === 'inline'
      addJunk(
        parent,
        text,
        isInline && around && around.length < 200 ? around : textOf(parent).length < 400 ? textOf(parent) : text,
      )
    }
  }
  for (const input of shown('input:not([type=password],[type=checkbox],[type=radio])'))
    addJunk(input, (input as HTMLInputElement).value)
  for (const element of queryAll(scopes, NAMING)) {
    const text = element.childElementCount === 0 ? element.textContent!.trim() : ''
    if (TEXT_KEY.test(text) && isShown(element)) junk.push({ ...sighting(element, text), word: text })
  }
  for (const link of shown('a:is([href^="mailto:" i],[href^="tel:" i])')) {
    const word = /^\w+:(?:undefined|null)(?=$|\?)/.exec(link.getAttribute('href')!)?.[0]
    if (word) junk.push({ ...sighting(link, word), where: `a[href^="${word}"]`, word })
  }
  if (document.querySelector('title')) addJunk(document.querySelector('title')!, document.title)

  lastSpinner = waiting ?? shown(SPINNERS).find(spins)
  const main = document.querySelector('main,[role=main]')
  const headings = shown('h1,h2').slice(0, 3).map(textOf)
  const content = textOf(main ?? document.body ?? document.documentElement)
  // An error's name in a sample of code is no crash. With the frames of its stack, it is.
  const samples = content.length < 300 ? [...document.querySelectorAll('pre,code')].map(textOf) : []
  const prose = samples.reduce(
    (rest, text) => (text === content || FRAME.test(text) ? rest : rest.replace(text, '')),
    content,
  )
  // A flow looks for these words on the page, where the samples stand between them.
  const said = prose === content ? content : (CRASH.exec(prose)?.[0] ?? '')
  const alerts = shown(ALERTS).filter((each) => textOf(each) && textOf(each).length < 300)
  const isComplaint = (each: Element) =>
    /error|danger|invalid|\berr\b/i.test(`${each.getAttribute('class')} ${each.id}`) && !each.matches('button,a')
  const overlay = document.querySelector('vite-error-overlay')?.shadowRoot?.querySelector('.message')?.textContent
  const fragment = location.hash.slice(1)
  return {
    junk,
    spinner: lastSpinner && sighting(lastSpinner, textOf(lastSpinner)),
    blank:
      !document.body || isEmpty(document.body)
        ? 'body'
        : main && isEmpty(main)
          ? main.localName === 'main'
            ? 'main'
            : '[role=main]'
          : undefined,
    isBare: isBare(),
    notFound:
      content.length < 600
        ? [...headings, ...(content.length < 80 ? [content] : [])].find((text) => NOT_FOUND.test(text))
        : undefined,
    crash:
      overlay ??
      [...alerts.map(textOf), ...(content.length < 300 ? [...headings, said] : [])].find((text) => CRASH.test(text)),
    complaints: [
      ...alerts.filter(isComplaint).map(textOf),
      ...shown('[aria-invalid=true]').map((each) => `${labelOf(each)} is marked invalid`),
    ],
    brokenImages: queryAll(scopes, 'img[src]').flatMap((each) => {
      const image = each as HTMLImageElement
      return image.complete &&
        image.naturalWidth === 0 &&
        image.currentSrc.startsWith(location.origin) &&
        image.checkVisibility()
        ? image.currentSrc
        : []
    }),
    lostFragment: /^(?!top$)[^/!=&]+$/i.test(fragment) && !hasTarget(fragment),
  }
}
