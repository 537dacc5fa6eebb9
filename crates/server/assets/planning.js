// @ts-check
// A form with data-then leads to that page once it has been carried out.

import { afterSend } from "./forms.js";

afterSend("form[data-then]", ({ form, answer }) => {
  if (!answer.error && form.dataset.then) location.assign(form.dataset.then);
});
