import { flatten, Fn, HOLE, isText, nameOf, Obj, Ref, Unknown, type Site, type Value } from '../../eval/values.ts'
import type { Place, Walker } from './place.ts'

/** `{ provide: ROUTES, useFactory }`, which is what `forChild` stands for. */
function walkProvider(walker: Walker, { props }: Obj, place: Place, from: Site): void {
  if (nameOf(props.get('provide')) !== 'ROUTES') return
  const services = flatten(walker.evaluator, props.get('deps')).map(() => new Unknown())
  walker.table(props.get('useValue') ?? walker.evaluator.call(props.get('useFactory'), services), place, from)
}

/** The routes of an Angular module and of those that it imports. */
export function walkModule(walker: Walker, value: Value, place: Place, from: Site, seen = new Set<Value>()): void {
  const { evaluator } = walker
  const inside = (inner: Value) => walkModule(walker, inner, place, from, seen)
  for (const each of flatten(evaluator, value)) {
    if (seen.has(each) || !(each instanceof Obj)) continue
    seen.add(each)
    if (each instanceof Fn) inside(each.decorators)
    else if (!(each instanceof Unknown)) {
      if (each.props.has('path')) walker.table(each, place, from)
      else if (each.props.has('provide')) walkProvider(walker, each, place, from)
      else inside(each.props.get('default') ?? each.props.get('ngModule'))
    } else if (each.name === 'NgModule') {
      const imports = [evaluator.get(each.args?.[0], 'imports')].flat()
      inside(imports.filter((one) => !(one instanceof Ref) || walker.leadsToRoutes(one.file)))
      for (const provider of [evaluator.get(each.args?.[0], 'providers')].flat()) {
        if (provider?.constructor === Obj) walkProvider(walker, provider, place, from)
      }
    } else if (each.name === 'importProvidersFrom') inside(each.args)
    else if (/^for(?:Root|Child)$/.test(each.name) && each.from?.from?.name === 'RouterModule') {
      walker.visited.add(each)
      walker.table(each.args?.[0], place, each.site!)
    }
  }
}

export function walkLazyChildren(walker: Walker, loader: Value, place: Place, site: Site): void {
  const { evaluator } = walker
  // Before Angular 8 it is a string: './path/to/module#Name'.
  const [specifier, name = 'default'] = isText(loader) ? loader.split('#') : []
  const loaded = specifier ? evaluator.importFrom(site.file, specifier, name) : evaluator.call(loader, [])
  if (evaluator.force(loaded) instanceof Unknown) walker.sightings.push({ ...place, path: HOLE, site })
  else walkModule(walker, loaded, place, site)
}
