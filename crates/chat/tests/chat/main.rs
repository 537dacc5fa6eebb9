mod hostile;
mod posting;
mod rendering;
mod sample;
mod schemas;
