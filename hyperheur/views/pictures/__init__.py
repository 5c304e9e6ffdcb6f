"""Boards, trees and charts as images."""
