export const books = [
  { id: 1, title: 'Moby-Dick', pages: 635 },
  { id: 2, title: 'Middlemarch', pages: 880 },
  { id: 3, title: 'Frankenstein', pages: 280 },
]

/** The HTML of each page, by its path. */
export function pagesOf(repaired) {
  const page = (title, body) => `<!doctype html>
<html lang="en" data-repaired="${repaired}">
<title>${title} · Library</title>
<link rel="stylesheet" href="/style.css">
<script type="module" src="/app.js"></script>
<header>
  <nav>
    <a href="/">Books</a> <a href="/list">Reading list</a> <a href="/visit">Visit</a>
    <a href="/contact">Contact</a> <a href="/account">Account</a>
  </nav>
  <button id="theme">Dark mode</button>
</header>
<main><h1>${title}</h1>${body}<p id="message" role="status"></p></main>
<footer><a href="${repaired ? '/rules' : '/rulez'}">House rules</a> <a href="https://example.com/">Our town</a></footer>`

  const card = ({ id, title }) => `<li>
    <img src="${repaired || id !== 2 ? '/cover.svg' : '/covers/middlemarch.png'}" alt="">
    <h2>${title}</h2> <button data-add="${id}">Add to list</button>
  </li>`

  return {
    '/': page(
      'Books',
      `<input id="search" type="search" aria-label="Search"> <button id="sort">Order by title</button>
      <ul id="books">${books.map(card).join('')}</ul>`,
    ),
    '/list': page(
      'Reading list',
      `<p id="total"></p> <button id="copy">Copy link</button> <button id="share">Share</button>
      <dialog><h2>Share your list</h2><button id="preview">Preview</button> <button id="close">Close</button></dialog>`,
    ),
    '/visit': page(
      'Visit',
      `<p id="hours">Loading…</p> <a href="${repaired ? '#directions' : '#map'}">How to get here</a>
      <button id="remind">Remind me</button> <h2 id="directions">Directions</h2><p>Take the tram to the market.</p>`,
    ),
    '/contact': page(
      'Contact',
      `<form action="/api/newsletter" novalidate>
        <label>Email <input name="email" type="email" required></label> <button>Subscribe</button>
      </form>
      <form action="/api/suggestions">
        <label>Title <input name="title" required></label> <button>Suggest a book</button>
      </form>`,
    ),
    '/account': page('Account', '<button id="delete">Delete my account</button> <a href="/logout">Log out</a>'),
    '/rules': page('House rules', '<p>Bring books back within four weeks.</p>'),
  }
}
