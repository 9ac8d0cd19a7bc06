/** The address bar's popups are web pages, which Chromium loads and keeps up to date even when it has no window. */
export const UNSEEN_FEATURES = 'WebUIOmniboxPopup,WebUIOmniboxAimPopup'
